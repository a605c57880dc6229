#include "tests/fuzz/driver/mutation.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <random>
#include <utility>
#include <vector>

#include "core/base/varint.h"

namespace tare::fuzz {
namespace {

struct Field {
  uint64_t tag = 0;
  /// What follows the tag and any length, unless that is `children`.
  std::string bytes;
  std::vector<Field> children;
};

/// Takes for a message whatever parses as one.
std::vector<Field> split_fields(std::string_view bytes, int depth = 0) {
  std::vector<Field> fields;
  for (uint64_t tag = 0, length = 0; !bytes.empty(); bytes.remove_prefix(length)) {
    if (depth > 20 || !take_varint(bytes, tag) || tag < 8 || tag >= 32 * 8) return {};
    std::string_view rest = bytes;
    if ((tag & 7) == 0 && take_varint(rest, length)) {
      length = bytes.size() - rest.size();
    } else if ((tag & 7) == 5) {
      length = 4;
    } else if ((tag & 7) != 2 || !take_varint(bytes, length)) {
      return {};
    }
    if (length > bytes.size()) return {};
    Field& field = fields.emplace_back(tag);
    if ((tag & 7) == 2) field.children = split_fields(bytes.substr(0, length), depth + 1);
    if (field.children.empty()) field.bytes = bytes.substr(0, length);
  }
  return fields;
}

std::string join_fields(const std::vector<Field>& fields) {
  std::string bytes;
  for (const Field& field : fields) {
    const std::string content = field.bytes + join_fields(field.children);
    append_varint(bytes, field.tag);
    if ((field.tag & 7) == 2) append_varint(bytes, content.size());
    bytes += content;
  }
  return bytes;
}

struct Place {
  std::vector<Field>* siblings;
  size_t index;
  /// Equal for fields that play the same part, such as the inputs of all nodes.
  uint64_t role;
};

void list_places(std::vector<Field>& fields, uint64_t parent, std::vector<Place>& places) {
  for (size_t index = 0; index < fields.size(); ++index) {
    places.push_back({&fields, index, parent << 8 | fields[index].tag});
    list_places(fields[index].children, fields[index].tag, places);
  }
}

int64_t telling_number(std::minstd_rand& random) {
  constexpr std::array<int64_t, 9> edges{INT64_MIN, INT64_MAX,        INT32_MIN,
                                         INT32_MAX, int64_t{1} << 32, int64_t{1} << 62,
                                         1 << 20,   int64_t{1} << 40, 65};
  if (random() % 4 == 0) return edges[random() % edges.size()];
  return static_cast<int64_t>(random() % (random() % 2 == 0 ? 8 : 30)) - 2;
}

void mutate_value(Field& field, std::minstd_rand& random, const ByteMutation& mutate_bytes) {
  const int64_t number = telling_number(random);
  const size_t size = field.bytes.size();
  if ((field.tag & 7) == 0 || (size > 0 && size < 8 && field.bytes[0] < ' ' && random() % 2 == 0)) {
    field.bytes.erase(0, (field.tag & 7) == 0 ? size : 1);
    append_varint(field.bytes, number);
  } else if (size > 0 && size % 8 == 0 && random() % 2 == 0) {
    std::memcpy(&field.bytes[random() % (size / 8) * 8], &number, 8);
  } else {
    field.bytes += join_fields(std::exchange(field.children, {}));
    mutate_bytes(field.bytes);
  }
  if ((field.tag & 7) == 5) field.bytes.resize(4);
}

}  // namespace

std::string mutate_message(std::string_view message, std::string_view donor, uint32_t seed,
                           const ByteMutation& mutate_bytes) {
  std::minstd_rand random(seed);
  std::vector<Field> fields = split_fields(message);
  std::vector<Field> donated = split_fields(donor);
  std::vector<Place> places;
  std::vector<Place> offers;
  list_places(fields, 0, places);
  list_places(donated, 0, offers);
  if (places.empty() || random() % 16 == 0) {
    std::string bytes(message);
    mutate_bytes(bytes);
    return bytes;
  }

  const Place place = places[random() % places.size()];
  std::vector<Field>& siblings = *place.siblings;
  const auto position = siblings.begin() + static_cast<std::ptrdiff_t>(place.index);
  std::erase_if(offers, [&](const Place& offer) { return offer.role != place.role; });
  const uint64_t choice = random() % 10;
  if (choice == 0) {
    siblings.erase(position);
  } else if (choice == 1) {
    position->tag = (1 + random() % 26) << 3 | (position->tag & 7);
  } else if (choice < 6 && !offers.empty()) {
    const Place offer = offers[random() % offers.size()];
    const Field& taken = (*offer.siblings)[offer.index];
    if (choice < 4) {
      siblings.insert(position, taken);
    } else {
      *position = taken;
    }
  } else {
    mutate_value(*position, random, mutate_bytes);
  }
  return join_fields(fields);
}

}  // namespace tare::fuzz
