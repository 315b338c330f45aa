#include "support/thread_ranks.h"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>

#include "base/parallel.h"

namespace workings::test {
namespace {

struct Meeting {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<std::string> brought;
  std::vector<std::string> handed_out;
  size_t waiting = 0;
  size_t round = 0;
  bool has_lost_one = false;
  std::exception_ptr failure;
};

class ThreadCommunicator final : public Communicator {
 public:
  ThreadCommunicator(size_t rank, size_t count, Meeting& meeting)
      : Communicator(rank, count), meeting_(meeting) {}

  void sum(std::span<float> values) const override { reduce(values, std::plus()); }
  void sum(std::span<double> values) const override { reduce(values, std::plus()); }
  void max(std::span<double> values) const override { reduce(values, std::ranges::max); }

  std::vector<std::string> all_gather(const std::string& own) const override {
    std::unique_lock lock(meeting_.mutex);
    const size_t round = meeting_.round;
    meeting_.brought[rank()] = own;
    if (++meeting_.waiting == size()) {
      meeting_.handed_out = meeting_.brought;
      meeting_.waiting = 0;
      ++meeting_.round;
      meeting_.changed.notify_all();
    }
    meeting_.changed.wait(lock, [&] { return meeting_.round > round || meeting_.has_lost_one; });
    if (meeting_.round == round) throw std::logic_error("a rank waits for one that has left");
    return meeting_.handed_out;
  }

 private:
  template <class T, class Combine>
  void reduce(std::span<T> values, const Combine& combine) const {
    const auto all =
        all_gather({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    for (const std::string& theirs : all) {
      if (theirs.size() != values.size_bytes()) throw std::logic_error("the ranks are out of step");
      for (size_t i = 0; i < values.size(); ++i) {
        T value{};
        std::memcpy(&value, &theirs[i * sizeof(T)], sizeof(T));
        values[i] = &theirs == all.data() ? value : combine(values[i], value);
      }
    }
  }

  Meeting& meeting_;
};

}  // namespace

void on_ranks(size_t count, FunctionRef<void(const Communicator&)> work) {
  Meeting meeting{.brought = std::vector<std::string>(count)};
  std::vector<std::thread> threads;
  while (threads.size() < count) {
    threads.emplace_back([&, rank = threads.size()] {
      std::exception_ptr failure;
      try {
        with_threads(1, [&] { work(ThreadCommunicator(rank, count, meeting)); });
      } catch (...) {
        failure = std::current_exception();
      }
      const std::scoped_lock lock(meeting.mutex);
      if (!meeting.failure) meeting.failure = failure;
      meeting.has_lost_one = true;
      meeting.changed.notify_all();
    });
  }
  for (std::thread& thread : threads) thread.join();
  if (meeting.failure) std::rethrow_exception(meeting.failure);
}

}  // namespace workings::test
