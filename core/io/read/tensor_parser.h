// Parses tensors, and checks that each has the bytes that its type and shape need.
#pragma once

#include <set>
#include <span>

#include "core/base/progress.h"
#include "core/io/read/external_data.h"
#include "core/io/read/wire_reader.h"

namespace tare {

class TensorParser {
 public:
  TensorParser(WireReader& in, ExternalData& external, Progress& progress)
      : in_(in), external_(external), progress_(progress) {}

  /// Protobuf lets one message come in several parts, which are merged.
  TensorPtr tensor(std::span<const WireReader::Range> parts);
  SparseTensorPtr sparse_tensor(std::span<const WireReader::Range> parts);

  const std::set<ElementType>& unknown_types() const { return unknown_types_; }

 private:
  struct Fields;

  void read_field(uint32_t tag, Fields& fields);
  void read_dims(uint32_t tag, Dims& dims, bool& packed);
  void choose_data(Fields& fields);
  void decode_typed(Fields& fields);

  WireReader& in_;
  ExternalData& external_;
  Progress& progress_;
  std::set<ElementType> unknown_types_;
  uint64_t total_bytes_ = 0;
};

}  // namespace tare
