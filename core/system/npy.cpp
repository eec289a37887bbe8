#include "system/npy.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "model/error.hpp"

namespace warpsweep {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

// NumPy has no bfloat16, so such a buffer is stored as its bits.
std::string_view type_code(Element element) {
  constexpr std::array values{"|u1", "<u2", "<u4", "<u8", "|i1", "<i2",
                              "<i4", "<i8", "<f2", "<u2", "<f4", "<f8"};
  return values.at(static_cast<std::size_t>(element));
}

// In the header's Python dictionary, the text between `open` and `close` that follows `key`.
std::string_view entry(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t begin = header.find(open, header.find(':', header.find(key)));
  if (begin == std::string_view::npos) return "";
  return trim(header.substr(begin + 1, header.find(close, begin + 1) - begin - 1));
}

// ml_dtypes saves bfloat16 as two bytes of no type.
bool is_untyped_pair(std::string_view type) { return type == "<V2" || type == "|V2"; }

std::string conversion_advice(std::string_view type, Element element) {
  if (is_untyped_pair(type)) return "view() it as the type that it holds, and then convert it with astype()";
  if (element != Element::bf16) return "convert it with astype()";
  return "convert it with astype(ml_dtypes.bfloat16) or, if it holds the bits already, save view('uint16') "
         "of it";
}

// A .npz file is a zip archive whose first member's name, after a header of 30 bytes, ends in .npy.
bool is_npz(std::string_view start) {
  if (!start.starts_with("PK\3\4") || start.size() < 30) return false;
  std::uint16_t name_bytes = 0;
  std::memcpy(&name_bytes, &start[26], sizeof(name_bytes));
  return start.substr(30, name_bytes).ends_with(".npy");
}

ArrayFile read_header(const fs::path& path, std::string_view start, Element element) {
  if (!start.starts_with(magic) || start.size() < 12) {
    throw InputError("{} is no .npy file; give a raw file another ending", path.string());
  }
  const std::size_t length_bytes = start[magic.size()] == 1 ? 2 : 4;
  std::uint32_t header_bytes = 0;
  std::memcpy(&header_bytes, &start[8], length_bytes);
  const std::string_view header = start.substr(8 + length_bytes, header_bytes);

  const std::string_view type = entry(header, "descr", '\'', '\'');
  const bool is_alias =
      element == Element::bf16 ? is_untyped_pair(type) : element == Element::u8 && type == "|b1";
  if (type != type_code(element) && !is_alias) {
    throw InputError("{} holds elements of type {}, and the buffer needs {} ('{}'); {}", path.string(),
                     quote(type), name_of(element), type_code(element), conversion_advice(type, element));
  }
  ArrayFile array{.offset = 8 + length_bytes + header_bytes, .length = 1};
  std::size_t long_axes = 0;
  for (const std::string& word : split(entry(header, "shape", '(', ')'), ',')) {
    if (trim(word).empty()) continue;
    const auto extent = parse<std::uint64_t>(trim(word));
    if (!extent || __builtin_mul_overflow(array.length, *extent, &array.length)) {
      throw InputError("{} has a damaged shape", path.string());
    }
    long_axes += *extent > 1 ? 1 : 0;
  }
  if (long_axes > 1 && entry(header, "fortran_order", ' ', ',') == "True") {
    throw InputError("{} is in Fortran order; save numpy.ascontiguousarray() of it", path.string());
  }
  return array;
}

}  // namespace

ArrayFile locate_array(const fs::path& path, Element element) {
  std::error_code error;
  const std::uint64_t bytes = fs::file_size(path, error);
  if (error) throw InputError("cannot read {}: {}", path.string(), error.message());

  ArrayFile array{.offset = 0, .length = bytes / size_of(element)};
  const std::string start = read_file(path, 1 << 16);
  if (is_npz(start))
    throw InputError("{} is a .npz archive; save the array that you want from it with numpy.save()",
                     path.string());
  if (start.starts_with(magic) || (bytes != 0 && lower(path.extension().string()) == ".npy")) {
    array = read_header(path, start, element);
    if (array.length > (bytes - std::min(bytes, array.offset)) / size_of(element)) {
      throw InputError("{} is cut short: its header promises {} elements", path.string(), array.length);
    }
  } else if (bytes % size_of(element) != 0) {
    throw InputError("{} has {} bytes, which is no whole number of {} elements", path.string(), bytes,
                     name_of(element));
  }
  if (array.length == 0) throw InputError("{} is empty", path.string());
  return array;
}

void write_npy(const fs::path& path, Element element, std::span<const std::byte> bytes) {
  constexpr std::size_t header_bytes = 118;  // With the ten bytes before it, a multiple of 64.
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}",
                                   type_code(element), bytes.size() / size_of(element));
  header.resize(header_bytes - 1, ' ');

  Replacement file(path);
  file.write(std::string(magic) + std::string{1, 0, header_bytes, 0} + header + '\n');
  file.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  file.commit();
}

}  // namespace warpsweep
