#include "compile/targets.hpp"

#include <regex>

#include "model/error.hpp"

namespace warpsweep {
namespace {

// One piece of a fat binary.
struct Image {
  std::string source;
  std::string machine;  // Empty for PTX.

  const std::string& name() const { return machine.empty() ? source : machine; }
  int number() const { return std::stoi(name()); }

  // An architecture with the letter a runs only on that very GPU, and one with f on its family.
  bool runs_on(int gpu) const {
    if (name().ends_with('a')) return number() == gpu;
    return number() <= gpu && ((machine.empty() && !name().ends_with('f')) || number() / 10 == gpu / 10);
  }
  auto rank() const { return std::tuple(!machine.empty(), number(), name()); }
};

// `text` is such as "arch=compute_80,code=[sm_80,compute_80]". Its first name is that of the source.
void add_images(const std::string& text, std::vector<Image>& images) {
  static const std::regex name(R"((compute|sm)_(\d{2,3}[af]?))");
  std::string source;
  for (std::sregex_iterator match(text.begin(), text.end(), name), end; match != end; ++match) {
    if (!source.empty()) images.push_back({source, match->str(1) == "sm" ? match->str(2) : ""});
    if (source.empty()) source = match->str(2);
  }
}

std::vector<Image> images_of(const Targets& targets, int gpu) {
  constexpr int oldest = 75;
  std::vector<Image> images;
  for (const std::string& pair : targets.pairs) add_images(pair, images);
  const std::string& typed = targets.architecture;
  if (typed == "all" || typed == "all-major") {
    const std::string own = std::to_string(typed == "all" || gpu == oldest ? gpu : gpu / 10 * 10);
    images.push_back({own, own});
  } else if (!targets.code.empty()) {
    add_images(typed + " " + targets.code, images);
  } else {
    add_images(fmt::format("{0} {0}", typed), images);
    // Machine code comes with PTX, which later GPUs can take too.
    const std::size_t end = typed.find_last_of("0123456789") + 1;
    if (typed.starts_with("sm_") && end > 3)
      add_images(fmt::format("compute_{0} compute_{0}", typed.substr(3, end - 3)), images);
  }
  return images;
}

}  // namespace

Strings Targets::options() const {
  Strings all = each_of(pairs, [](const std::string& pair) { return "-gencode=" + pair; });
  if (!architecture.empty()) all.push_back("-arch=" + architecture);
  if (!code.empty()) all.push_back("-code=" + code);
  return all;
}

CodeTarget target_for(const Targets& targets, int architecture) {
  constexpr int hopper = 90;
  const int gpu = architecture != 0 ? architecture : hopper;
  if (targets.empty()) {
    // Code for just this GPU may use instructions such as wgmma, which later ones need not have.
    const std::string own = std::to_string(gpu) + (gpu >= hopper ? "a" : "");
    return {own, own};
  }
  std::vector<Image> images = images_of(targets, gpu);
  if (architecture != 0) std::erase_if(images, [&](const Image& image) { return !image.runs_on(gpu); });
  if (images.empty())
    throw InputError("{} gives no code that runs on {}", quote(join(targets.options(), " ")),
                     architecture != 0 ? fmt::format("this GPU, which is sm_{}", gpu) : "any GPU");
  const Image best = std::ranges::max(images, {}, &Image::rank);
  const bool is_own = !best.machine.empty() || architecture == 0 || best.number() == gpu;
  return {best.source, is_own ? best.name() : std::to_string(gpu)};
}

}  // namespace warpsweep
