#include "core/io/read/model_parser.h"

#include <cstring>
#include <unordered_map>

#include "core/io/type_codec.h"

namespace tare {
namespace {

using namespace wire;
using Range = WireReader::Range;

constexpr auto last_kind = static_cast<uint32_t>(AttributeKind::types);

class ModelParser {
 public:
  ModelParser(WireReader& in, TensorParser& tensors, Progress& progress)
      : in_(in), tensors_(tensors), progress_(progress) {}

  ParsedModel run() && {
    while (const uint32_t tag = in_.next()) model_field(tag);
    if (model_.main) {
      std::ranges::copy(trained_, std::back_inserter(model_.graphs[model_.main.index].pinned));
    }
    return std::move(model_);
  }

 private:
  void model_field(uint32_t tag) {
    Header& header = model_.header;
    switch (tag) {
      case varint_tag(ModelField::ir_version):
        header.ir_version = in_.integer();
        return;
      case bytes_tag(ModelField::producer_name):
        header.producer_name = in_.string();
        return;
      case bytes_tag(ModelField::producer_version):
        header.producer_version = in_.string();
        return;
      case bytes_tag(ModelField::domain):
        header.domain = in_.string();
        return;
      case varint_tag(ModelField::model_version):
        header.model_version = in_.integer();
        return;
      case bytes_tag(ModelField::graph):
        return graph(in_.range(), model_.main);
      case bytes_tag(ModelField::opset):
        return header.opsets.push_back(opset());
      case bytes_tag(ModelField::training):
        return header.trainings.push_back(training());
      case bytes_tag(ModelField::function):
        return model_.functions.push_back(function());
      default:
        return in_.note(tag, ModelField::extras, header.extras);
    }
  }

  Opset opset() {
    Opset result;
    in_.fields([&](uint32_t tag) {
      if (tag == bytes_tag(EntryField::key)) {
        result.domain = in_.string();
      } else if (tag == varint_tag(EntryField::value)) {
        result.version = in_.integer();
      } else {
        in_.keep(tag, result.other_fields);
      }
    });
    return result;
  }

  Training training() {
    Training result;
    in_.fields([&](uint32_t tag) {
      switch (tag) {
        case bytes_tag(TrainingField::initialization):
          return graph(in_.range(), result.initialization);
        case bytes_tag(TrainingField::algorithm):
          return graph(in_.range(), result.algorithm);
        case bytes_tag(TrainingField::initial_binding):
        case bytes_tag(TrainingField::update_binding):
          look_ahead([&] {
            const Entry binding = in_.entry();
            trained_.insert(trained_.end(), {intern(binding.key), intern(binding.value)});
          });
          [[fallthrough]];
        default:
          return in_.keep(tag, result.other_fields);
      }
    });
    return result;
  }

  Function function() {
    Function result;
    ParsedGraph& body = graph_for(result.body);
    in_.fields([&](uint32_t tag) {
      switch (tag) {
        case bytes_tag(FunctionField::name):
          result.name = in_.string();
          return;
        case bytes_tag(FunctionField::domain):
          result.domain = in_.string();
          return;
        case bytes_tag(FunctionField::overload):
          result.overload = in_.string();
          return;
        case bytes_tag(FunctionField::input):
          return body.inputs.push_back({intern(in_.view())});
        case bytes_tag(FunctionField::output):
          return body.outputs.push_back({intern(in_.view())});
        case bytes_tag(FunctionField::node):
          return node(body);
        case bytes_tag(FunctionField::opset):
          return result.opsets.push_back(opset());
        case bytes_tag(FunctionField::attribute_default):
          return result.attribute_defaults.push_back(attribute());
        case bytes_tag(FunctionField::value_info):
          return body.value_infos.push_back(value_info());
        default:
          return in_.note(tag, FunctionField::extras, body.extras);
      }
    });
    return result;
  }

  /// A graph that comes in several parts is merged into one.
  ParsedGraph& graph_for(GraphId& id) {
    if (!id) {
      id = {static_cast<uint32_t>(model_.graphs.size())};
      model_.graphs.emplace_back();
    }
    return model_.graphs[id.index];
  }

  void graph(Range part, GraphId& id) {
    ParsedGraph& result = graph_for(id);
    in_.fields(part, [&](uint32_t tag) {
      report_progress();
      switch (tag) {
        case bytes_tag(GraphField::node):
          return node(result);
        case bytes_tag(GraphField::name):
          result.name = in_.string();
          return;
        case bytes_tag(GraphField::initializer):
        case bytes_tag(GraphField::sparse_initializer):
          return result.initializers.push_back(initializer(tag));
        case bytes_tag(GraphField::input):
          return result.inputs.push_back(value_info());
        case bytes_tag(GraphField::output):
          return result.outputs.push_back(value_info());
        case bytes_tag(GraphField::value_info):
          return result.value_infos.push_back(value_info());
        case bytes_tag(GraphField::annotation):
          look_ahead([&] { annotated_names(result.pinned); });
          [[fallthrough]];
        default:
          return in_.note(tag, GraphField::extras, result.extras);
      }
    });
  }

  ParsedInitializer initializer(uint32_t tag) {
    const std::array part{in_.range()};
    ParsedInitializer result;
    if (tag == bytes_tag(GraphField::initializer)) {
      result.dense = tensors_.tensor(part);
    } else {
      result.sparse = tensors_.sparse_tensor(part);
    }
    const TensorPtr& named = result.dense ? result.dense : result.sparse->values;
    if (named && named->name) result.name = intern(*named->name);
    return result;
  }

  void annotated_names(std::vector<ValueId>& names) {
    in_.fields([&](uint32_t tag) {
      if (tag == bytes_tag(EntryField::key)) {
        names.push_back(intern(in_.view()));
      } else if (tag == bytes_tag(EntryField::value)) {
        names.push_back(intern(in_.entry().value));
      } else {
        in_.skip(tag);
      }
    });
  }

  ValueInfo value_info() {
    ValueInfo result;
    Extras extras;
    std::optional<std::string> type;
    in_.fields([&](uint32_t tag) {
      if (tag == bytes_tag(ValueInfoField::name)) {
        result.value = intern(in_.view());
        if (!result.value) result.stray_name = std::string();
      } else if (tag == bytes_tag(ValueInfoField::type)) {
        (type ? *type : type.emplace()) += in_.view();
      } else {
        in_.note(tag, ValueInfoField::extras, extras);
      }
    });
    if (type) {
      Shared<Type>& decoded = types_[*type];
      if (!decoded) decoded = decode_type(*type);
      result.type = decoded;
    }
    result.extras = share(std::move(extras));
    return result;
  }

  void node(ParsedGraph& owner) {
    Node& result = owner.nodes.emplace_back();
    Extras extras;
    bool placed_on_devices = false;
    in_.fields([&](uint32_t tag) {
      switch (tag) {
        case bytes_tag(NodeField::input):
          return result.inputs.push_back(intern(in_.view()));
        case bytes_tag(NodeField::output):
          return result.outputs.push_back(intern(in_.view()));
        case bytes_tag(NodeField::name):
          result.name = in_.view();
          result.stated |= Node::states_name;
          return;
        case bytes_tag(NodeField::op_type):
          result.op_type = in_.view();
          return;
        case bytes_tag(NodeField::attribute):
          return result.attributes.push_back(attribute());
        case bytes_tag(NodeField::domain):
          result.domain = in_.view();
          result.stated |= Node::states_domain;
          return;
        case bytes_tag(NodeField::overload):
          result.overload = in_.string();
          return;
        default:
          placed_on_devices |= tag == bytes_tag(NodeField::device_configuration);
          return in_.note(tag, NodeField::extras, extras);
      }
    });
    result.extras = share(std::move(extras));
    if (!placed_on_devices) return;
    std::ranges::copy(result.inputs, std::back_inserter(owner.pinned));
    std::ranges::copy(result.outputs, std::back_inserter(owner.pinned));
  }

  /// Protobuf takes an enumeration's low 32 bits, and treats a value that it lacks as an unknown
  /// field.
  std::optional<AttributeKind> known_kind() {
    const auto stated = static_cast<uint32_t>(in_.varint());
    return stated <= last_kind ? std::optional(static_cast<AttributeKind>(stated)) : std::nullopt;
  }

  /// The kind comes last in the message, but says which of the value fields counts.
  void find_kind(Range part, Attribute& result) {
    AttributeKind implied = AttributeKind::undefined;
    in_.fields(part, [&](uint32_t tag) {
      if (tag == varint_tag(AttributeField::kind)) {
        result.kind = known_kind().value_or(result.kind);
        return;
      }
      for (uint32_t kind = 1; kind <= last_kind && implied == AttributeKind::undefined; ++kind) {
        if (AttributeField::of(static_cast<AttributeKind>(kind)) == tag >> 3) {
          implied = static_cast<AttributeKind>(kind);
        }
      }
      in_.skip(tag);
    });
    result.states_kind = result.kind != AttributeKind::undefined;
    if (!result.states_kind) result.kind = implied;
  }

  Attribute attribute() {
    const Range part = in_.range();
    Attribute result;
    find_kind(part, result);
    Attribute::Rare rare;
    Extras extras;
    std::vector<Range> messages;
    in_.fields(part, [&](uint32_t tag) {
      if (tag == bytes_tag(AttributeField::name)) {
        result.name = in_.view();
      } else if (tag == bytes_tag(AttributeField::reference)) {
        rare.reference = in_.string();
      } else if (tag == varint_tag(AttributeField::kind) && result.states_kind) {
        const uint64_t start = in_.position();
        if (known_kind()) return;
        in_.seek(start);
        in_.keep(tag, extras.other_fields);
      } else if (!attribute_value(tag, result, messages)) {
        in_.note(tag, AttributeField::extras, extras);
      }
    });
    attribute_messages(messages, result, rare);
    if (rare.reference || !rare.sparse_tensors.empty()) result.rare = std::move(rare);
    result.extras = share(std::move(extras));
    return result;
  }

  /// False if the field is not the value of this kind of attribute.
  bool attribute_value(uint32_t tag, Attribute& result, std::vector<Range>& messages) {
    if (tag >> 3 != AttributeField::of(result.kind)) return false;
    const uint32_t type = tag & 7;
    switch (result.kind) {
      case AttributeKind::integer:
        if (type == varint_type) result.integers = {in_.integer()};
        return type == varint_type;
      case AttributeKind::integers:
        if (type != varint_type && type != bytes_type) return false;
        in_.integers(tag, result.integers, result.packed);
        return true;
      case AttributeKind::real:
        if (type != fixed32_type) return false;
        result.reals.clear();
        append_reals(in_.take(sizeof(float)), result.reals);
        return true;
      case AttributeKind::reals:
        if (type != fixed32_type && type != bytes_type) return false;
        result.packed |= type == bytes_type;
        append_reals(type == bytes_type ? in_.view() : in_.take(sizeof(float)), result.reals);
        return true;
      case AttributeKind::string:
        if (type == bytes_type) result.strings = {in_.string()};
        return type == bytes_type;
      case AttributeKind::strings:
        if (type == bytes_type) result.strings.push_back(in_.string());
        return type == bytes_type;
      default:
        if (type == bytes_type) messages.push_back(in_.range());
        return type == bytes_type;
    }
  }

  void append_reals(std::string_view bytes, std::vector<float>& reals) const {
    if (bytes.size() % sizeof(float) != 0) in_.fail_damaged("a list of floats has no end");
    const size_t before = reals.size();
    reals.resize(before + bytes.size() / sizeof(float));
    if (!bytes.empty()) std::memcpy(&reals[before], bytes.data(), bytes.size());
  }

  void attribute_messages(std::span<const Range> parts, Attribute& result, Attribute::Rare& rare) {
    const AttributeKind kind = result.kind;
    const bool is_single = kind == AttributeKind::tensor || kind == AttributeKind::graph ||
                           kind == AttributeKind::sparse_tensor;
    const size_t step = is_single ? parts.size() : 1;
    for (; !parts.empty(); parts = parts.subspan(step)) {
      if (kind == AttributeKind::tensor || kind == AttributeKind::tensors) {
        result.tensors.push_back(tensors_.tensor(parts.first(step)));
      } else if (kind == AttributeKind::graph || kind == AttributeKind::graphs) {
        GraphId& id = result.graphs.emplace_back();
        for (const Range part : parts.first(step)) graph(part, id);
      } else {
        rare.sparse_tensors.push_back(tensors_.sparse_tensor(parts.first(step)));
      }
    }
  }

  ValueId intern(std::string_view name) {
    if (name.empty()) return {};
    if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
    const ValueId id{static_cast<uint32_t>(model_.names.size())};
    ids_.emplace(model_.names.emplace_back(name), id);
    return id;
  }

  template <typename Read>
  void look_ahead(Read read) {
    const uint64_t start = in_.position();
    read();
    in_.seek(start);
  }

  void report_progress() {
    const uint64_t reached = std::max(reported_, in_.position());
    progress_.advance(reached - std::exchange(reported_, reached));
  }

  WireReader& in_;
  TensorParser& tensors_;
  Progress& progress_;
  ParsedModel model_;
  std::unordered_map<std::string_view, ValueId> ids_;
  /// Most values share their type with many others.
  std::unordered_map<std::string, Shared<Type>> types_;
  std::vector<ValueId> trained_;
  uint64_t reported_ = 0;
};

}  // namespace

ParsedModel parse_model(WireReader& in, TensorParser& tensors, Progress& progress) {
  return ModelParser(in, tensors, progress).run();
}

}  // namespace tare
