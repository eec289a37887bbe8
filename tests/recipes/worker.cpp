// The worker's side of the made-up kind of variant. Each line of a recipe is a step on the floats of the
// first buffer: `floor X` raises them to X, and `wait X` sleeps for so many seconds.
#include "model/clock.hpp"
#include "worker/variants/launcher.hpp"

namespace warpsweep {
namespace {

class Recipe final : public Launcher {
 public:
  explicit Recipe(const Preparation& preparation)
      : text_(read_file(preparation.code.files.at(0))),
        values_(static_cast<float*>(preparation.call.arrays()[0].data), preparation.call.arrays()[0].length) {
  }

  void launch() override {
    for (const std::string& line : split(text_, '\n')) {
      const float number = parse<float>(split(line).at(1)).value();
      if (line.starts_with("wait")) sleep_seconds(number);
      if (line.starts_with("floor"))
        std::ranges::transform(values_, values_.begin(), [&](float each) { return std::max(each, number); });
    }
  }

  std::string text() const override { return text_; }

 private:
  std::string text_;
  std::span<float> values_;
};

const auto launcher_is_listed =
    launcher_kinds().emplace("recipe", [](const Preparation& preparation) -> std::unique_ptr<Launcher> {
      return std::make_unique<Recipe>(preparation);
    });

}  // namespace
}  // namespace warpsweep
