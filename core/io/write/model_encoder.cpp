#include "core/io/write/model_encoder.h"

#include "core/io/type_codec.h"
#include "core/io/write/wire_writer.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

using namespace wire;
using Part = Charge::Part;

class ModelEncoder {
 public:
  ModelEncoder(const Model& model, const Locator& locate, const ChargeVisitor& visit)
      : model_(model),
        locate_(locate),
        out_(visit ? WireWriter::Meter([this, &visit](uint64_t bytes) { visit(charge_, bytes); })
                   : nullptr) {}

  WireWriter& out() { return out_; }

  uint64_t measure(NodeId id) && {
    enters_subgraphs_ = false;
    node(GraphField::node, id);
    return out_.size();
  }

  uint64_t measure(ValueId id) && {
    initializer(id);
    // Up to IR 3 it is an input as well.
    if (model_.ir_version() < 4 && model_.value(id).graph == main_graph)
      value_infos(GraphField::input, {{id, known_type(model_, id)}});
    return out_.size();
  }

  uint64_t measure(const Tensor& given) && {
    tensor(AttributeField::of(AttributeKind::tensor), given, nullptr);
    return out_.size();
  }

  uint64_t measure_reference(ValueId id) && {
    name(NodeField::input, id);
    return out_.size();
  }

  void encode() {
    const Header& header = model_.header();
    out_.integer_if(ModelField::ir_version, header.ir_version);
    out_.string_if(ModelField::producer_name, header.producer_name);
    out_.string_if(ModelField::producer_version, header.producer_version);
    out_.string_if(ModelField::domain, header.domain);
    out_.integer_if(ModelField::model_version, header.model_version);
    // What follows the graph could be cut off unnoticed, so the opsets, which must be there, go
    // last.
    graph(ModelField::graph, main_graph);
    extras(ModelField::extras, header.extras);
    for (const Training& training : header.trainings) {
      out_.message(ModelField::training, [&] {
        if (training.initialization) graph(TrainingField::initialization, training.initialization);
        if (training.algorithm) graph(TrainingField::algorithm, training.algorithm);
        out_.raw(training.other_fields);
      });
    }
    for (const Function& each : model_.functions()) function(each);
    opsets(ModelField::opset, header.opsets);
  }

 private:
  /// Sets one member of the current charge for as long as it lives.
  template <typename T>
  class Charging {
   public:
    Charging(T& member, T value) : member_(member), before_(std::exchange(member, value)) {}
    Charging(const Charging&) = delete;
    Charging& operator=(const Charging&) = delete;
    ~Charging() { member_ = before_; }

   private:
    T& member_;
    T before_;
  };

  void name(uint32_t field, std::string_view text) {
    const Charging part(charge_.part, Part::name);
    out_.string(field, text);
  }

  void name(uint32_t field, ValueId value) {
    name(field, value ? std::string_view(model_.value(value).name) : "");
  }

  void extras(NoteFields fields, const Extras& given) {
    if (given.doc) {
      const Charging part(charge_.part, Part::doc);
      const Charging text(charge_.text, &*given.doc);
      out_.string(fields.doc, *given.doc);
    }
    for (const Entry& entry : given.metadata) {
      const Charging part(charge_.part, Part::metadata);
      const Charging text(charge_.text, &entry.key);
      out_.entry(fields.metadata, entry);
    }
    out_.raw(given.other_fields);
  }

  void opsets(uint32_t field, const std::vector<Opset>& imports) {
    for (const Opset& opset : imports) {
      out_.message(field, [&] {
        out_.string_if(EntryField::key, opset.domain);
        out_.integer_if(EntryField::value, opset.version);
        out_.raw(opset.other_fields);
      });
    }
  }

  void function(const Function& given) {
    const Charging owner(charge_.graph, given.body);
    const Graph& body = model_.graph(given.body);
    out_.message(ModelField::function, [&] {
      out_.string_if(FunctionField::name, given.name);
      for (const ValueInfo& input : *body.inputs) name(FunctionField::input, input.value);
      for (const ValueInfo& output : *body.outputs) name(FunctionField::output, output.value);
      for (const NodeId id : model_.nodes(given.body)) node(FunctionField::node, id);
      opsets(FunctionField::opset, given.opsets);
      out_.string_if(FunctionField::domain, given.domain);
      for (const Attribute& each : given.attribute_defaults) {
        attribute(FunctionField::attribute_default, each);
      }
      value_infos(FunctionField::value_info, *body.value_infos);
      out_.string_if(FunctionField::overload, given.overload);
      extras(FunctionField::extras, *body.extras);
    });
  }

  void graph(uint32_t field, GraphId id) {
    const Charging whole(charge_, Charge{.graph = id});
    const Graph& given = model_.graph(id);
    out_.message(field, [&] {
      for (const NodeId each : model_.nodes(id)) node(GraphField::node, each);
      if (given.name) name(GraphField::name, *given.name);
      for (const ValueId each : model_.initializers(id)) initializer(each);
      value_infos(GraphField::input, *given.inputs);
      value_infos(GraphField::output, *given.outputs);
      value_infos(GraphField::value_info, *given.value_infos);
      extras(GraphField::extras, *given.extras);
    });
  }

  void initializer(ValueId id) {
    const Charging owner(charge_.value, id);
    const Value& value = model_.value(id);
    if (value.initializer) {
      tensor(GraphField::initializer, *value.initializer, &value.name);
    } else {
      sparse_tensor(GraphField::sparse_initializer, *value.sparse_initializer, &value.name);
    }
  }

  void value_infos(uint32_t field, const std::vector<ValueInfo>& infos) {
    const Charging part(charge_.part, Part::shape);
    for (const ValueInfo& info : infos) {
      if (info.value && !model_.contains(info.value)) continue;
      const Charging owner(charge_.value, info.value);
      out_.message(field, [&] {
        if (info.value) {
          name(ValueInfoField::name, info.value);
        } else if (info.stray_name) {
          name(ValueInfoField::name, *info.stray_name);
        }
        if (info.type) out_.string(ValueInfoField::type, encode_type(*info.type));
        extras(ValueInfoField::extras, *info.extras);
      });
    }
  }

  void node(uint32_t field, NodeId id) {
    const Charging owner(charge_.node, id);
    const Node& given = model_.node(id);
    out_.message(field, [&] {
      for (const ValueId input : given.inputs) name(NodeField::input, input);
      for (const ValueId output : given.outputs) name(NodeField::output, output);
      if (!given.name.empty() || (given.stated & Node::states_name) != 0) {
        name(NodeField::name, given.name);
      }
      if (!given.op_type.empty()) out_.string(NodeField::op_type, given.op_type);
      for (const Attribute& each : given.attributes) attribute(NodeField::attribute, each);
      if (!given.domain.empty() || (given.stated & Node::states_domain) != 0) {
        out_.string(NodeField::domain, given.domain);
      }
      if (given.overload) out_.string(NodeField::overload, *given.overload);
      extras(NodeField::extras, *given.extras);
    });
  }

  void attribute(uint32_t field, const Attribute& given) {
    out_.message(field, [&] {
      if (!given.name.empty()) out_.string(AttributeField::name, given.name);
      const uint32_t slot = AttributeField::of(given.kind);
      {
        const Charging part(charge_.part, Part::attribute_value);
        out_.integers(slot, given.integers, given.packed);
        out_.reals(slot, given.reals, given.packed);
        for (const std::string& text : given.strings) out_.string(slot, text);
      }
      for (const TensorPtr& each : given.tensors) tensor(slot, *each, nullptr);
      for (const GraphId each : given.graphs) {
        if (enters_subgraphs_) graph(slot, each);
      }
      for (const SparseTensorPtr& each : given.rare->sparse_tensors)
        sparse_tensor(slot, *each, nullptr);
      if (given.states_kind) out_.integer(AttributeField::kind, static_cast<int64_t>(given.kind));
      out_.string_if(AttributeField::reference, given.rare->reference);
      extras(AttributeField::extras, *given.extras);
    });
  }

  void sparse_tensor(uint32_t field, const SparseTensor& given, const std::string* value_name) {
    out_.message(field, [&] {
      if (given.values) tensor(SparseField::values, *given.values, value_name);
      if (given.indices) tensor(SparseField::indices, *given.indices, nullptr);
      out_.integers(SparseField::dims, given.dims, given.packed_dims);
      out_.raw(given.other_fields);
    });
  }

  void tensor(uint32_t field, const Tensor& given, const std::string* value_name) {
    const Charging owner(charge_.tensor, &given);
    out_.message(field, [&] {
      out_.integers(TensorField::dims, given.dims, given.packed_dims);
      if (given.type != ElementType::undefined) {
        out_.integer(TensorField::type, static_cast<int64_t>(given.type));
      }
      if (value_name || given.name) name(TensorField::name, value_name ? *value_name : *given.name);
      const std::vector<Entry> place = locate_(given);
      if (place.empty()) {
        embed(given);
      } else {
        for (const Entry& entry : place) out_.entry(TensorField::external_data, entry);
        out_.integer(TensorField::data_location, 1);
      }
      extras(TensorField::extras, *given.extras);
    });
  }

  void embed(const Tensor& given) {
    const PayloadPtr& elements = given.typed_data ? given.typed_data : given.data;
    if (given.typed_data) {
      out_.header(TensorField::of(given.type), elements->size());
    } else if (given.storage != Tensor::Storage::typed && given.type != ElementType::string) {
      out_.header(TensorField::raw_data, elements->size());
    }
    {
      const Charging part(charge_.part, Part::elements);
      out_.raw(elements);
    }
    if (given.storage != Tensor::Storage::external) {
      for (const Entry& entry : given.external) out_.entry(TensorField::external_data, entry);
    }
    if (given.states_default_location) out_.integer(TensorField::data_location, 0);
  }

  const Model& model_;
  const Locator& locate_;
  Charge charge_;
  WireWriter out_;
  bool enters_subgraphs_ = true;
};

const Locator& embed_all() {
  static const Locator locate = [](const Tensor& /*tensor*/) { return std::vector<Entry>{}; };
  return locate;
}

}  // namespace

uint64_t encoded_size(const Model& model, const Locator& locate, const ChargeVisitor& visit) {
  ModelEncoder encoder(model, locate, visit);
  encoder.encode();
  return encoder.out().size();
}

uint64_t encoded_size(const Model& model, NodeId node) {
  return ModelEncoder(model, embed_all(), {}).measure(node);
}

uint64_t encoded_size(const Model& model, ValueId initializer) {
  return ModelEncoder(model, embed_all(), {}).measure(initializer);
}

uint64_t encoded_size(const Tensor& tensor) {
  static const Model unused;
  return ModelEncoder(unused, embed_all(), {}).measure(tensor);
}

uint64_t encoded_reference_size(const Model& model, ValueId value) {
  return ModelEncoder(model, embed_all(), {}).measure_reference(value);
}

std::vector<Piece> encode_model(const Model& model, const Locator& locate) {
  ModelEncoder encoder(model, locate, {});
  encoder.encode();
  encoder.out().start_emitting();
  encoder.encode();
  return encoder.out().take_pieces();
}

PlannedFile model_file(const WritePlan& plan, const std::vector<std::string>& data_names) {
  PlannedFile file{.name = plan.target.filename(),
                   .pieces = encode_model(*plan.model, plan_locator(plan, data_names))};
  file.size = file.pieces.back().offset + file.pieces.back().bytes->size();
  return file;
}

Locator plan_locator(const WritePlan& plan, std::vector<std::string> names) {
  for (size_t file = names.size(); file < plan.data_files.size(); ++file) {
    names.push_back(plan.data_files[file].name);
  }
  return [&plan, names = std::move(names)](const Tensor& tensor) -> std::vector<Entry> {
    const auto found = plan.placements.find(&tensor);
    if (found == plan.placements.end()) return {};
    return {{"location", names[found->second.file]},
            {"offset", std::to_string(found->second.offset)},
            {"length", std::to_string(tensor.bytes())}};
  };
}

}  // namespace tare
