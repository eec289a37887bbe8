#include "arrays/npy.hpp"

#include <fmt/ranges.h>

#include "arrays/zip.hpp"
#include "model/data_types.hpp"

namespace warpsweep {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

constexpr std::size_t max_header_bytes = 1 << 16;

std::string_view type_code(Element element) { return facts_of(element).numpy_codes.substr(0, 3); }

// In the header's Python dictionary, the text between `open` and `close` that follows `key`.
std::string_view entry(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t begin = header.find(open, header.find(':', header.find(key)));
  if (begin == std::string_view::npos) return "";
  return trim(header.substr(begin + 1, header.find(close, begin + 1) - begin - 1));
}

// A type of one byte, or of bytes without a meaning, has no byte order, whichever mark its writer gave it.
std::string plain_type(std::string_view code) {
  const bool has_no_order = code.size() == 3 && (code[2] == '1' || code == "<V2");
  return has_no_order ? "|" + std::string(code.substr(1)) : std::string(code);
}

std::string conversion_advice(std::string_view type, Element element) {
  if (has_text(type, "V")) return "view() it as the type that it holds, and then convert it with astype()";
  if (element == Element::bf16)
    return "convert it with astype(ml_dtypes.bfloat16) or, if it holds the bits already, save view('uint16') "
           "of it";
  if (element >= Element::f8_e4m3)
    return "convert it with ml_dtypes or PyTorch, and save view('uint8') of it";
  return "convert it with astype()";
}

bool has_rows(const Shape& shape) {
  return std::ranges::count_if(shape, [](std::uint64_t extent) { return extent > 1; }) > 1;
}

// Reads the header with which `start` begins, and returns the number of elements.
std::uint64_t read_header(const std::string& name, std::string_view start, const Buffer& buffer,
                          ArrayFile& array) {
  if (!start.starts_with(magic) || start.size() < 12)
    throw InputError(
        "{} is not NumPy data, and buffer {} holds {}. Load the file in Python and write it with "
        "numpy.save() or, if it holds nothing but raw elements, give it the ending .bin or .raw",
        name, buffer.name, buffer.type_name());
  const std::size_t length_bytes = start[magic.size()] == 1 ? 2 : 4;
  const auto header_bytes = number_at<std::uint32_t>(start.substr(8, length_bytes));
  const std::string_view header = start.substr(8 + length_bytes, header_bytes);
  array.offset = 8 + length_bytes + header_bytes;

  const std::string type = plain_type(entry(header, "descr", '\'', '\''));
  for (const Element real : {Element::f16, Element::f32, Element::f64}) {
    if (buffer.converts_files && is_floating(buffer.element) && type == type_code(real)) array.element = real;
  }
  const bool is_complex = type.starts_with("<c");
  if (!contains(split(facts_of(array.element).numpy_codes), type) || (is_complex && buffer.lanes % 2 != 0))
    throw InputError("{} holds elements of type {}, and the buffer needs {} ('{}'); {}", name, quote(type),
                     name_of(buffer.element), type_code(buffer.element),
                     conversion_advice(type, buffer.element));
  std::uint64_t count = is_complex ? 2 : 1;
  for (const std::string& word : split(entry(header, "shape", '(', ')'), ',')) {
    if (trim(word).empty()) continue;
    const auto extent = parse<std::uint64_t>(trim(word));
    if (!extent || __builtin_mul_overflow(count, *extent, &count))
      throw InputError("{} has a damaged shape", name);
    array.shape.push_back(*extent);
  }
  if (has_rows(array.shape) && entry(header, "fortran_order", ':', '}').starts_with("True"))
    throw InputError("{} is in Fortran order; save numpy.ascontiguousarray() of it", name);
  // The lanes of a vector lie along the last extent.
  if (const std::uint64_t lanes = buffer.lanes / (is_complex ? 2 : 1); lanes > 1 && !array.shape.empty()) {
    array.shape.back() /= lanes;
    if (array.shape.back() == 1) array.shape.pop_back();
  }
  return count;
}

// A raw file may start as a zip archive does. NumPy's and PyTorch's archives are known by the name of their
// first member, which follows a header of 30 bytes.
std::string_view first_member(std::string_view start) {
  if (!start.starts_with("PK\3\4") || start.size() < 30) return "";
  return start.substr(30, number_at<std::uint16_t>(start, 26));
}

// Any bytes could be raw numbers, so only the user can say that they are.
bool may_be_raw(const fs::path& path, const Buffer& buffer) {
  const std::string ending = lower(path.extension().string());
  const bool holds_bytes = buffer.element == Element::u8 || buffer.element == Element::i8;
  return contains({".bin", ".raw"}, ending) || (holds_bytes && !contains({".npy", ".npz"}, ending));
}

// Without a key, the array is the archive's only one, or the one that has the buffer's name.
std::string choose_member(const ArrayName& name, const Strings& members, const Buffer& buffer) {
  const Strings keys = each_of(members, [](const auto& each) { return each.substr(0, each.rfind(".npy")); });
  const std::string key = !name.member.empty() ? name.member : keys.size() == 1 ? keys[0] : buffer.name;
  if (contains(keys, key)) return key + ".npy";
  if (!name.member.empty())
    throw InputError("{} has no array {}; {}", name.file.string(), quote(key), suggest(keys, key));
  throw InputError("{} has the arrays {}; name one as {}:KEY", name.file.string(), printable(join(keys), 200),
                   name.file.filename().string());
}

}  // namespace

std::uint64_t length_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

ArrayFile locate_array(const fs::path& name, const Buffer& buffer) {
  const ArrayName parts(name);
  ArrayFile array{.name = name, .path = parts.file, .element = buffer.element};
  std::error_code error;
  std::uint64_t bytes = fs::file_size(array.path, error);
  if (error) throw InputError("cannot read {}: {}", array.path.string(), error.message());

  std::string start = read_file(array.path, max_header_bytes);
  if (first_member(start).ends_with("/data.pkl"))
    throw InputError(
        "{} is a file of torch.save(); write the tensor with numpy.save(), and for bfloat16 "
        "take tensor.view(torch.int16) first",
        name.string());
  if (first_member(start).ends_with(".npy")) {
    ZipReader archive(array.path);
    array.member = choose_member(parts, archive.members(), buffer);
    bytes = archive.open(array.member);
    start.resize(std::min(bytes, max_header_bytes));
    archive.read(std::as_writable_bytes(std::span(start)));
  } else if (!parts.member.empty()) {
    throw InputError("{} is not an .npz archive, so it has no array {}", array.path.string(),
                     quote(parts.member));
  }

  if (start.starts_with(magic) || !array.member.empty() || (bytes != 0 && !may_be_raw(array.path, buffer))) {
    const std::uint64_t count = read_header(name, start, buffer, array);
    if (count > (bytes - std::min(bytes, array.offset)) / size_of(array.element))
      throw InputError("{} is cut short: its header promises {} elements", name.string(), count);
    bytes = count * size_of(array.element);
  }
  const std::size_t item_bytes = buffer.lanes * size_of(array.element);
  if (bytes % item_bytes != 0)
    throw InputError("{} has {} bytes, which is not a whole number of {} elements", name.string(), bytes,
                     buffer.type_name());
  if (bytes == 0) throw InputError("{} is empty", name.string());
  if (array.shape.empty() || length_of(array.shape) != bytes / item_bytes) array.shape = {bytes / item_bytes};
  return array;
}

void require_shape_fits(const ArrayFile& array, const Buffer& buffer, std::uint64_t length) {
  if (!has_rows(array.shape) || length == length_of(array.shape) || length == 0) return;
  throw InputError(
      "buffer {} has {}, but {} is an array of {}. Save an array of the buffer's size or, to use only its "
      "first elements, save ravel() of it",
      buffer.name, counted(length, "element"), array.path.string(), fmt::join(array.shape, " by "));
}

void read_array(const ArrayFile& array, std::span<std::byte> bytes) {
  if (array.member.empty()) return read_range(array.path, array.offset, bytes);
  ZipReader archive(array.path);
  archive.open(array.member);
  std::vector<std::byte> header(array.offset);
  archive.read(header);
  archive.read(bytes);
  archive.verify();
}

void write_npy(const fs::path& path, const Buffer& buffer, std::span<const std::byte> bytes) {
  constexpr std::size_t header_bytes = 118;  // With the ten bytes before it, a multiple of 64.
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},{}), }}",
                                   type_code(buffer.element), bytes.size() / buffer.item_bytes(),
                                   buffer.lanes == 1 ? "" : fmt::format(" {}", buffer.lanes));
  header.resize(header_bytes - 1, ' ');

  Replacement file(path);
  file.write(std::string(magic) + std::string{1, 0, header_bytes, 0} + header + '\n');
  file.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  file.commit();
}

}  // namespace warpsweep
