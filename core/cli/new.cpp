#include <boost/algorithm/string/replace.hpp>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "system/host.hpp"

namespace warpsweep {

ExitStatus new_command(const Strings& words) {
  Options options(
      "warpsweep new NAME",
      "Writes NAME/NAME.cu, NAME/NAME.yaml and NAME/CMakeLists.txt: a working plugin to start from.");
  const auto names = options.parse(words, 1, 1);
  if (!names) return ExitStatus::fine;

  const fs::path folder = names->front();
  const std::string name = folder.filename();
  if (!is_identifier(name))
    throw InputError("{} is no name for a plugin: use letters, digits and _", quote(name));
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw InputError("{} exists already, and is left alone", folder.string());
  }
  const auto renamed = [&](const std::string& text) {
    return boost::replace_all_copy(text, "my_plugin", name);
  };
  make_folders(folder);
  for (const fs::directory_entry& file :
       fs::directory_iterator(installation() / "share/warpsweep/template")) {
    replace_file(folder / renamed(file.path().filename()), renamed(read_file(file)));
  }
  say(fmt::format("wrote {0}/{1}.cu; try it with: warpsweep run {0}/{1}.yaml --device auto", folder.string(),
                  name));
  return ExitStatus::fine;
}

}  // namespace warpsweep
