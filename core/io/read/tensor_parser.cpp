#include "core/io/read/tensor_parser.h"

#include <map>

#include "core/base/text.h"
#include "core/base/varint.h"
#include "core/ir/limits.h"
#include "core/tensor/varint_payload.h"

namespace tare {
namespace {

using namespace wire;

/// The packed content of a typed field. It stays in the file if it came in one packed part.
class TypedField {
 public:
  void add(PayloadPtr part) {
    if (!whole_ && gathered_.empty()) {
      whole_ = std::move(part);
    } else {
      gather() += part->read_all();
    }
  }
  std::string& gather() {
    if (whole_) gathered_ = std::exchange(whole_, nullptr)->read_all();
    return gathered_;
  }
  PayloadPtr take() { return whole_ ? std::move(whole_) : memory_payload(std::move(gathered_)); }

 private:
  PayloadPtr whole_;
  std::string gathered_;
};

void append_field(std::string& fields, uint32_t field, const std::string& content) {
  append_varint(fields, bytes_tag(field));
  append_varint(fields, content.size());
  fields += content;
}

std::string tensor_title(const Tensor& tensor) {
  if (tensor.name.value_or("").empty()) return "an unnamed tensor";
  return fmt::format("the tensor \"{}\"", *tensor.name);
}

}  // namespace

struct TensorParser::Fields {
  Tensor tensor;
  Extras extras;
  PayloadPtr raw;
  std::map<uint32_t, TypedField> typed;
  uint64_t strings = 0;
  std::optional<uint64_t> location;

  /// Keeps the data fields that were not chosen, which a runtime ignores.
  void keep_unused() {
    if (raw) append_field(extras.other_fields, TensorField::raw_data, raw->read_all());
    for (auto& [field, content] : typed) {
      if (field == TensorField::string_data) {
        extras.other_fields += content.gather();
      } else {
        append_field(extras.other_fields, field, content.gather());
      }
    }
  }
};

void TensorParser::read_dims(uint32_t tag, Dims& dims, bool& packed) {
  in_.integers(tag, dims, packed, limits::rank + 1);
  if (dims.size() > limits::rank)
    fail("a tensor has more than {} dimensions, which is Tare's limit", limits::rank);
}

void TensorParser::read_field(uint32_t tag, Fields& fields) {
  Tensor& tensor = fields.tensor;
  switch (tag) {
    case varint_tag(TensorField::dims):
    case bytes_tag(TensorField::dims):
      return read_dims(tag, tensor.dims, tensor.packed_dims);
    case varint_tag(TensorField::type):
      tensor.type = static_cast<ElementType>(in_.varint());
      return;
    case bytes_tag(TensorField::name):
      tensor.name = in_.string();
      return;
    case bytes_tag(TensorField::raw_data):
      fields.raw = in_.payload();
      return;
    case bytes_tag(TensorField::float_data):
    case bytes_tag(TensorField::double_data):
    case bytes_tag(TensorField::int32_data):
    case bytes_tag(TensorField::int64_data):
    case bytes_tag(TensorField::uint64_data):
      return fields.typed[tag >> 3].add(in_.payload());
    case fixed32_tag(TensorField::float_data):
    case fixed64_tag(TensorField::double_data):
      fields.typed[tag >> 3].gather() += in_.take((tag & 7) == fixed32_type ? 4 : 8);
      return;
    case varint_tag(TensorField::int32_data):
    case varint_tag(TensorField::int64_data):
    case varint_tag(TensorField::uint64_data):
      return append_varint(fields.typed[tag >> 3].gather(), in_.varint());
    case bytes_tag(TensorField::string_data):
      ++fields.strings;
      return append_string_item(fields.typed[tag >> 3].gather(), in_.view());
    case bytes_tag(TensorField::external_data):
      return tensor.external.push_back(in_.entry());
    case varint_tag(TensorField::data_location):
      fields.location = in_.varint();
      if (*fields.location > 1) fail("{} has an unknown kind of storage", tensor_title(tensor));
      return;
    default:
      tensor.opaque |= tag == bytes_tag(TensorField::segment);
      return in_.note(tag, TensorField::extras, fields.extras);
  }
}

void TensorParser::decode_typed(Fields& fields) {
  Tensor& tensor = fields.tensor;
  const uint32_t field = TensorField::of(tensor.type);
  const auto found = fields.typed.find(field);
  if (tensor.opaque || found == fields.typed.end()) {
    tensor.data = memory_payload({});
    return;
  }
  tensor.data = found->second.take();
  fields.typed.erase(found);
  if (field == TensorField::string_data) return;
  tensor.typed_data = tensor.data;
  if (field == TensorField::float_data || field == TensorField::double_data) return;
  // Types narrower than a byte are packed first, and each byte is then one integer.
  tensor.data = varint_payload(tensor.typed_data, std::max(1, bit_width(tensor.type) / 8),
                               tensor.type == ElementType::boolean, progress_);
  if (!tensor.data) in_.fail_damaged("the elements of " + tensor_title(tensor) + " have no end");
}

void TensorParser::choose_data(Fields& fields) {
  Tensor& tensor = fields.tensor;
  const std::optional<uint64_t> count = element_count(tensor.dims);
  if (!count)
    fail("{} has the impossible shape {}", tensor_title(tensor), format_dims(tensor.dims));
  const bool is_text = tensor.type == ElementType::string;
  const uint64_t needed = packed_bytes(tensor.type, *count);

  if (fields.location == 1) {
    if (is_text) fail("{} holds strings, which cannot be external", tensor_title(tensor));
    tensor.storage = Tensor::Storage::external;
    tensor.data = external_.payload(tensor_title(tensor), tensor.external,
                                    tensor.opaque ? std::nullopt : std::optional(needed));
  } else if (fields.raw && !is_text) {
    tensor.storage = Tensor::Storage::raw;
    tensor.data = std::exchange(fields.raw, nullptr);
  } else {
    tensor.storage = Tensor::Storage::typed;
    decode_typed(fields);
  }

  if (tensor.opaque || (is_text ? fields.strings == *count : tensor.bytes() == needed)) return;
  fail("{} holds {}, but {} needs {}", tensor_title(tensor),
       is_text ? counted(fields.strings, "string") : counted(tensor.bytes(), "byte"),
       describe(tensor), format_count(is_text ? *count : needed));
}

TensorPtr TensorParser::tensor(std::span<const WireReader::Range> parts) {
  Fields fields;
  for (const WireReader::Range part : parts) {
    in_.fields(part, [&](uint32_t tag) { read_field(tag, fields); });
  }
  Tensor& tensor = fields.tensor;
  if (!is_known(tensor.type)) {
    tensor.opaque = true;
    unknown_types_.insert(tensor.type);
  }
  tensor.states_default_location = fields.location == 0;
  choose_data(fields);
  total_bytes_ += tensor.bytes();
  if (total_bytes_ > limits::tensor_bytes) {
    fail("with {}, its tensors take more than {}, which is Tare's limit", tensor_title(tensor),
         format_bytes(limits::tensor_bytes));
  }
  // What an external tensor has left in the model would override its data once that is embedded.
  if (tensor.storage != Tensor::Storage::external) fields.keep_unused();
  tensor.extras = share(std::move(fields.extras));
  return std::make_shared<const Tensor>(std::move(tensor));
}

SparseTensorPtr TensorParser::sparse_tensor(std::span<const WireReader::Range> parts) {
  SparseTensor sparse;
  std::vector<WireReader::Range> values;
  std::vector<WireReader::Range> indices;
  for (const WireReader::Range part : parts) {
    in_.fields(part, [&](uint32_t tag) {
      switch (tag) {
        case bytes_tag(SparseField::values):
          return values.push_back(in_.range());
        case bytes_tag(SparseField::indices):
          return indices.push_back(in_.range());
        case varint_tag(SparseField::dims):
        case bytes_tag(SparseField::dims):
          return read_dims(tag, sparse.dims, sparse.packed_dims);
        default:
          return in_.keep(tag, sparse.other_fields);
      }
    });
  }
  if (!element_count(sparse.dims))
    fail("a sparse tensor has the impossible shape {}", format_dims(sparse.dims));
  if (!values.empty()) sparse.values = tensor(values);
  if (!indices.empty()) sparse.indices = tensor(indices);
  return std::make_shared<const SparseTensor>(std::move(sparse));
}

}  // namespace tare
