// One launch as it was saved, before a sweep file is made of it.
#pragma once

#include "compile/given_cubin.hpp"
#include "model/agent_messages.hpp"
#include "record/layout.hpp"

namespace warpsweep {

inline constexpr const char* recorded_cubin = "kernel.cubin";
constexpr std::uint64_t array_alignment = 256;  // Allocators start each array at a multiple of this.

// An aligned word whose value lies in the application's memory. It may be data that only looks so, which is
// one reason why a recording is replayed.
struct FoundPointer {
  std::uint64_t place;  // In bytes, from the start of what holds it.
  std::uint64_t address;
};

// Where a launch has changed a buffer.
struct Changes {
  static constexpr std::size_t page_bytes = 4096;

  std::uint64_t first_page = 0, pages = 0;
  std::uint64_t end = 0;  // The byte after the last one that has changed.

  // Bytes are added in order, and one of each page is enough, if the very last is among them.
  void add(std::uint64_t byte) {
    if (pages == 0) first_page = byte / page_bytes;
    if (pages == 0 || byte / page_bytes != (end - 1) / page_bytes) ++pages;
    end = byte + 1;
  }
};

// A block of the application's memory, a part of one, or a variable.
struct RecordedBuffer {
  std::string name;
  std::uint64_t address = 0, bytes = 0;
  std::uint64_t block = 0;  // The address at which its block starts.
  std::string variable;     // The name of the variable that holds it.
  bool is_needed = false;   // A pointer leads to it, or it is a variable that does not have its first value.
  std::optional<std::uint64_t> first_change;  // About where the launch has changed it, if it has.
  bool is_changed_throughout = false;         // It is an output, and each page of its used bytes has changed.
  std::uint64_t furthest_target = 0;          // The last of its bytes to which a pointer leads.
  // The bytes at its end that seem to belong to other arrays of a pool. They would set its tolerance, so the
  // sweep and the file of expected values leave them out.
  std::uint64_t spare_bytes = 0;
  bool is_inverted = false;      // Its earlier values are not the application's, but its results inverted.
  bool is_in_any_order = false;  // A replay has left the application's results in another order.
  bool is_erratic = false;       // Its values differ between two replays.
  bool is_uncheckable = false;   // A variable that holds pointers, or to which one leads.
  bool is_unmatched = false;     // A variable in which replays leave other values than the application did.
  std::vector<FoundPointer> pointers;

  std::uint64_t used_bytes() const { return bytes - spare_bytes; }
  std::string file_before() const { return name + ".bin"; }
  std::string file_after() const { return name + ".expected.bin"; }  // It exists only if there is a change.
  bool is_output() const { return first_change && !is_uncheckable && !is_unmatched; }
  // The addresses in an output would have to be turned back before each check, so they stay plain data there.
  bool is_linked() const { return !pointers.empty() && !is_output(); }
};

struct RecordedArgument {
  std::string name;
  bool has_own_name = false;  // The source gives it.
  // It is empty unless the symbol or the source shows that this is a number or a pointer.
  std::string type;
  std::string bytes;
  std::vector<FoundPointer> pointers;
  std::optional<Layout> layout;  // As the source shows it, if that agrees with its size.

  std::optional<Layout> leaf_at(std::size_t byte) const {
    return layout ? layout->leaf_at(byte) : std::nullopt;
  }
  // The type of the number or pointer at this byte. It is empty if that is not known.
  std::string type_at(std::size_t byte) const {
    return type.empty() ? leaf_at(byte).value_or(Layout()).type : type;
  }
};

// What the text of --source shows.
struct SourceFacts {
  std::vector<SourceKernel> kernels;
  SourceTypes types;

  explicit SourceFacts(std::string_view text) : kernels(find_kernels(text)), types(text) {}
};

// Gives out names that a sweep file and any file system can take, each once.
class FreeNames {
 public:
  explicit FreeNames(const SymbolName& kernel);  // No parameter may have a name from its template arguments.

  std::string take(std::string_view wanted);

 private:
  NameSet taken_;
};

struct RecordedLaunch {
  fs::path folder;  // It has the cubin and the buffers' files.
  GivenCubin::Kernel kernel;
  std::string name_in_cubin;
  std::optional<SourceKernel> in_source;
  LaunchShape shape;
  bool has_textures = false;  // The application has made some.
  FreeNames names;
  std::vector<RecordedArgument> arguments;
  std::vector<RecordedBuffer> buffers;  // The parts of a block are together, in order.
  double seconds = 0;                   // The time that the launch took, at most.

  void note_changes(RecordedBuffer& buffer, const Changes& changes) const;
  bool has_output() const { return std::ranges::any_of(buffers, &RecordedBuffer::is_output); }
  bool has_steady_output() const {
    return std::ranges::any_of(buffers,
                               [](const auto& each) { return each.is_output() && !each.is_erratic; });
  }
  // Throws InputError if a sweep could check nothing.
  void require_output() const;
  // The buffer that a found pointer points into, or just past the end of.
  const RecordedBuffer& target_of(std::uint64_t address) const;
};

// What a sweep file calls one of a cubin's kernels or variables: its name, if that is short and only its own,
// and otherwise its symbol.
std::string cubin_name_of(const SymbolName& one, const auto& all) {
  const auto has_its_name = [&](const SymbolName& each) { return each.is(one.name); };
  const bool is_usable =
      one.name.size() <= 200 && is_cpp_name(one.name) && std::ranges::count_if(all, has_its_name) == 1;
  return is_usable ? one.name : one.symbol;
}

// Fills in what is known of a launch before any memory is read. Throws MachineError.
RecordedLaunch begin_recording(const fs::path& folder, const GivenCubin& cubin, const std::string& symbol,
                               const SourceFacts& source, const HeldLaunch& held);

}  // namespace warpsweep
