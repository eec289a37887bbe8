#include "declared/pointers.hpp"

namespace warpsweep {

std::map<std::string, std::vector<StoredPointer>> stored_pointers(const DeclaredBuffer& buffer,
                                                                  Scope& scope) {
  std::map<std::string, std::vector<StoredPointer>> all;
  for (const auto& [target, list] : buffer.pointers) {
    const std::string bytes = read_file(scope.folder() / list);
    if (bytes.empty() || bytes.size() % sizeof(StoredPointer) != 0)
      throw InputError("{} has {}, but a list of pointers has {} for each", quote(list),
                       counted(bytes.size(), "byte"), sizeof(StoredPointer));
    std::vector<StoredPointer>& pointers = all[target];
    pointers.resize(bytes.size() / sizeof(StoredPointer));
    std::memcpy(pointers.data(), bytes.data(), bytes.size());

    const std::uint64_t own = scope.bytes(buffer.name), theirs = scope.bytes(target);
    for (const auto& [place, offset] : pointers) {
      if (own < sizeof(void*) || place > own - sizeof(void*) || offset > theirs)
        throw InputError(
            "{} lists a pointer from byte {} of {} to byte {} of {}, but those have {} and {} bytes",
            quote(list), place, buffer.name, offset, target, own, theirs);
    }
  }
  return all;
}

std::vector<std::byte> linked_contents(const DeclaredBuffer& buffer, Scope& scope,
                                       const std::function<std::byte*(const std::string&)>& start_of) {
  const Buffer typed = scope.buffer(buffer.name);
  std::vector<std::byte> bytes(scope.bytes(buffer.name));
  read_array(locate_array(typed.file->path(scope.folder(), ""), typed), bytes);
  for (const auto& [target, pointers] : stored_pointers(buffer, scope)) {
    std::byte* const start = start_of(target);
    for (const auto& [place, offset] : pointers) {
      const auto address = reinterpret_cast<std::uintptr_t>(start + offset);
      std::memcpy(&bytes[place], &address, sizeof(address));
    }
  }
  return bytes;
}

}  // namespace warpsweep
