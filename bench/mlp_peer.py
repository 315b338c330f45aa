"""Fits one MLP with a peer, and prints what `workings train --json` would."""

import argparse
import json
import time
import warnings

import datasets


def fit_sklearn(data: datasets.Arrays, args: argparse.Namespace) -> tuple[float, float]:
    from sklearn.neural_network import MLPClassifier

    model = MLPClassifier(
        args.hidden,
        alpha=0,
        batch_size=args.batch,
        max_iter=args.epochs,
        n_iter_no_change=args.epochs,
        random_state=args.seed,
    )
    warnings.simplefilter("ignore")  # stopping at max_iter is intended
    began = time.perf_counter()
    model.fit(data.x, data.y)
    return time.perf_counter() - began, model.score(data.test_x, data.test_y)


def fit_torch(data: datasets.Arrays, args: argparse.Namespace) -> tuple[float, float]:
    import torch
    from torch import nn

    torch.set_flush_denormal(True)  # before any thread starts, so that all inherit it
    torch.set_num_threads(args.threads)
    torch.manual_seed(args.seed)
    x, y = torch.from_numpy(data.x), torch.from_numpy(data.y)
    model = nn.Sequential()
    inputs = x.shape[1]
    for width in args.hidden:
        model.extend([nn.Linear(inputs, width), nn.ReLU(inplace=True)])
        inputs = width
    model.append(nn.Linear(inputs, int(y.max()) + 1))
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3, fused=True)

    began = time.perf_counter()
    for _ in range(args.epochs):
        for batch in torch.randperm(len(x)).split(args.batch):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x.index_select(0, batch)), y[batch]).backward()
            optimizer.step()
    seconds = time.perf_counter() - began
    with torch.no_grad():
        predicted = model(torch.from_numpy(data.test_x)).argmax(1).numpy()
    return seconds, float((predicted == data.test_y).mean())


def main() -> None:
    peers = {"scikit-learn": fit_sklearn, "PyTorch": fit_torch}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("data")
    parser.add_argument("--hidden", type=lambda text: [int(part) for part in text.split(",")])
    for name in ("--batch", "--epochs", "--seed", "--threads"):
        parser.add_argument(name, type=int)
    args = parser.parse_args()
    seconds, accuracy = peers[args.peer](datasets.load(args.data), args)
    print(json.dumps({"fit_seconds": seconds, "metrics": {"accuracy": accuracy}}))


if __name__ == "__main__":
    main()
