// A constant tensor: what it holds, and how its file stored it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/shared.h"
#include "core/tensor/element_type.h"
#include "core/tensor/payload.h"

namespace tare {

/// A key and a value. The format tells an absent string from an empty one, and so does this.
struct Entry {
  std::string key;
  std::string value;
  bool has_key = true;
  bool has_value = true;
  std::string other_fields;

  bool operator==(const Entry&) const = default;
};

/// The parts of a message that do not affect what a model computes.
struct Extras {
  std::optional<std::string> doc;
  std::vector<Entry> metadata;
  /// Fields that Tare does not interpret, as they were encoded.
  std::string other_fields;

  /// The value under `key`, or null.
  const std::string* find(std::string_view key) const;
};

/// Tensors up to this size stay inline and within their graph, where shape inference reads them.
inline constexpr uint64_t small_tensor_bytes = 1024;

struct Tensor {
  enum class Storage : uint8_t {
    fresh,     ///< Made by an edit; stored in the model's prevailing style.
    raw,       ///< In raw_data.
    typed,     ///< In a typed field such as int32_data, or without any data field.
    external,  ///< In a data file.
  };

  ElementType type = ElementType::undefined;
  Dims dims;
  /// Little-endian and packed as in raw_data, however it is stored. For strings, the encoded
  /// string_data fields. Never null.
  PayloadPtr data;

  Storage storage = Storage::fresh;
  /// With typed storage, the packed content of the typed field.
  PayloadPtr typed_data;
  /// With external storage, the entries that said where, as they were read.
  std::vector<Entry> external;
  /// Of an unknown type, or a segment. Such a tensor is copied and never compared or changed.
  bool opaque = false;

  /// Its own name, which matters only inside an attribute; an initializer takes its value's.
  std::optional<std::string> name;
  Shared<Extras> extras;
  bool packed_dims = false;
  bool states_default_location = false;

  uint64_t bytes() const { return data->size(); }
  /// What the elements take in the file, which a typed field can make more or less than bytes().
  uint64_t stored_bytes() const { return (typed_data ? typed_data : data)->size(); }
  uint64_t count() const { return element_count(dims).value_or(0); }
};

using TensorPtr = std::shared_ptr<const Tensor>;

struct SparseTensor {
  TensorPtr values;
  TensorPtr indices;
  Dims dims;
  bool packed_dims = false;
  std::string other_fields;

  uint64_t bytes() const {
    return (values ? values->bytes() : 0) + (indices ? indices->bytes() : 0);
  }
};

using SparseTensorPtr = std::shared_ptr<const SparseTensor>;

TensorPtr make_tensor(ElementType type, Dims dims, PayloadPtr data);
TensorPtr make_string_tensor(Dims dims, const std::vector<std::string>& items);

template <typename T>
TensorPtr make_tensor(ElementType type, Dims dims, const std::vector<T>& values) {
  return make_tensor(
      type, std::move(dims),
      memory_payload({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}));
}

/// Adds an item to the data of a string tensor.
void append_string_item(std::string& data, std::string_view item);
/// The items of a string tensor.
std::vector<std::string> string_items(const Tensor& tensor);
/// "float32 64×3×7×7".
std::string describe(const Tensor& tensor);

}  // namespace tare
