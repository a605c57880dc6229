#include "core/io/read/record_counts.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/read/wire_reader.h"
#include "core/ir/limits.h"

namespace tare {
namespace {

using namespace wire;

enum class Record : uint8_t { none, model, training, function, graph, node, attribute, other };

/// What a length-delimited field of a record holds.
Record record_in(Record parent, uint32_t field) {
  const auto other_if = [&](std::initializer_list<uint32_t> fields) {
    return std::ranges::count(fields, field) > 0 ? Record::other : Record::none;
  };
  using Kind = AttributeKind;
  switch (parent) {
    case Record::model:
      if (field == ModelField::graph) return Record::graph;
      if (field == ModelField::function) return Record::function;
      if (field == ModelField::training) return Record::training;
      return other_if({ModelField::opset, ModelField::extras.metadata});
    case Record::training:
      return field == TrainingField::initialization || field == TrainingField::algorithm
                 ? Record::graph
                 : Record::none;
    case Record::function:
      if (field == FunctionField::node) return Record::node;
      if (field == FunctionField::attribute_default) return Record::attribute;
      return other_if({FunctionField::input, FunctionField::output, FunctionField::opset,
                       FunctionField::value_info, FunctionField::extras.metadata});
    case Record::graph:
      if (field == GraphField::node) return Record::node;
      return other_if({GraphField::initializer, GraphField::sparse_initializer, GraphField::input,
                       GraphField::output, GraphField::value_info, GraphField::extras.metadata});
    case Record::node:
      if (field == NodeField::attribute) return Record::attribute;
      return other_if({NodeField::extras.metadata});
    case Record::attribute:
      if (field == AttributeField::of(Kind::graph) || field == AttributeField::of(Kind::graphs))
        return Record::graph;
      return other_if(
          {AttributeField::of(Kind::tensors), AttributeField::of(Kind::sparse_tensors)});
    default:
      return Record::none;
  }
}

class Census {
 public:
  Census(const PayloadPtr& model, const Progress& progress) : in_(model), progress_(progress) {}

  void run() {
    while (const uint32_t tag = in_.next()) visit(Record::model, tag);
  }

 private:
  void visit(Record parent, uint32_t tag) {
    const Record record = (tag & 7) == bytes_type ? record_in(parent, tag >> 3) : Record::none;
    if (record != Record::none) count(record);
    if (record == Record::none || record == Record::other) return in_.skip(tag);
    in_.fields([&](uint32_t inner) { visit(record, inner); });
  }

  void count(Record record) {
    progress_.check();
    if (++(record == Record::node ? nodes_ : others_); nodes_ > limits::nodes)
      fail("it has more than {} nodes, which is Tare's limit", format_count(limits::nodes));
    if (others_ > limits::other_records) {
      fail("it has more than {} attributes, tensors and declarations, which is Tare's limit",
           format_count(limits::other_records));
    }
  }

  WireReader in_;
  const Progress& progress_;
  uint64_t nodes_ = 0;
  uint64_t others_ = 0;
};

}  // namespace

void check_record_counts(const PayloadPtr& model, const Progress& progress) {
  constexpr uint64_t least_record_bytes = 2;
  if (model->size() > least_record_bytes * limits::nodes) Census(model, progress).run();
}

}  // namespace tare
