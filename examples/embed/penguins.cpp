// Usage: penguins penguins.csv MODEL
// Trains a random forest, saves it as MODEL, loads it again, and predicts one penguin's species.
#include <workings/workings.h>

#include <iostream>

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  const workings::Options options{{"target", "species"}, {"model", "forest"}, {"drop", "year"}};
  workings::Model::train(arguments[1], options).save(arguments[2]);

  const auto model = workings::Model::load(arguments[2]);
  // The inputs are island, bill length, bill depth, flipper length, body mass and sex (missing).
  const std::vector<workings::Field> bird{"Biscoe", 48.7, 14.1, 210.0, 4450.0, ""};
  std::vector<float> probabilities(model.classes().size());
  std::cout << model.predict(bird, probabilities).label << '\n';
  for (size_t c = 0; c < probabilities.size(); ++c)
    std::cout << "  " << model.classes()[c] << ": " << probabilities[c] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
