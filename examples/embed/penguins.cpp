// penguins penguins.csv MODEL trains a model, saves it, loads it, and asks about one bird.
#include <workings/workings.h>

#include <iostream>

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  const workings::Options options{{"target", "species"}, {"model", "forest"}, {"drop", "year"}};
  workings::Model::train(arguments[1], options).save(arguments[2]);

  const auto model = workings::Model::load(arguments[2]);
  // island, bill length, bill depth, flipper length, body mass, sex (not known)
  const std::vector<workings::Field> bird{"Biscoe", 48.7, 14.1, 210.0, 4450.0, ""};
  std::vector<float> chances(model.classes().size());
  std::cout << model.predict(bird, chances).label << '\n';
  for (size_t c = 0; c < chances.size(); ++c)
    std::cout << "  " << model.classes()[c] << ": " << chances[c] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
