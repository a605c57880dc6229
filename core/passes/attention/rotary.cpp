#include "core/passes/attention/rotary.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "core/ir/queries.h"
#include "core/rewrite/matcher.h"
#include "core/rewrite/rewrite.h"

namespace tare::attention {
namespace {

constexpr int64_t first_opset_with_rotation = 23;
/// The tables are prepared with Slice's inputs and Range.
constexpr int64_t oldest_opset_for_rotation = 11;

struct RotationPatterns {
  match::Pattern x = match::any();
  match::Pattern lower = match::any();
  match::Pattern upper = match::any();
  match::Pattern cos = match::any();
  match::Pattern sin = match::any();
  match::Pattern swapped;
  match::Pattern as_sum;
  match::Pattern by_halves;

  RotationPatterns() {
    using namespace match;
    swapped = op("Concat", {op("Neg", {upper}), lower});
    as_sum = op("Add", {op("Mul", {x, cos}), op("Mul", {swapped, sin})});
    by_halves = op("Concat", {op("Sub", {op("Mul", {lower, cos}), op("Mul", {upper, sin})}),
                              op("Add", {op("Mul", {upper, cos}), op("Mul", {lower, sin})})});
  }
};

struct Rotation {
  ValueId x;
  std::array<ValueId, 2> tables;
  /// The tables hold each angle twice, and are as wide as x.
  bool is_doubled = false;
  /// The root first.
  std::vector<NodeId> nodes;
};

class RotationFuser {
 public:
  RotationFuser(Rewriter& rewriter, Facts& facts)
      : rewriter_(rewriter), model_(rewriter.model), facts_(facts), math_(facts.expressions) {}

  void visit(NodeId id, const NodeView& view) {
    const std::optional<Rotation> rotation = view.node.is("Add")      ? find_sum(id)
                                             : view.node.is("Concat") ? find_by_halves(id)
                                                                      : std::nullopt;
    if (!rotation) return;
    if (const char* reason = obstacle(*rotation, view.opset))
      return rewriter_.editor.skip(id, reason);
    fuse(*rotation, view.opset >= first_opset_with_rotation);
  }

 private:
  NodeView view_of(NodeId id) const { return {model_.node(id), rewriter_.view(id).opset, facts_}; }

  std::optional<int64_t> width_of(ValueId value) const {
    const std::optional<Exprs>& dims = facts_[value].dims;
    return dims && !dims->empty() ? dims->back().number() : std::nullopt;
  }

  bool is_last_axis(const NodeView& view, int64_t fallback) const {
    const size_t rank = view.input(0).rank().value_or(0);
    return rank > 0 && normalized_axis(view.integer("axis", fallback), rank) == rank - 1;
  }

  bool joins_two_halves(NodeId concat) const {
    return model_.node(concat).inputs.size() == 2 && is_last_axis(view_of(concat), 1);
  }

  /// The value of whose last axis `part` is the first (0) or the second (1) half, or an empty id.
  ValueId whole_of(ValueId part, int64_t which) const {
    const NodeId id = model_.value(part).producer;
    if (!id ||
        !rewriter_.producer(model_.node(id).output(0), model_.node(id).graph, {"Slice", "Split"}))
      return {};
    const NodeView view = view_of(id);
    const int64_t half = width_of(part).value_or(0);
    const int64_t width = width_of(view.node.input(0)).value_or(0);
    if (half < 1 || width % 2 != 0 || width / 2 != half) return {};
    if (view.node.is("Split")) {
      const bool fits = view.node.outputs.size() == 2 && view.node.output(which) == part;
      return fits && is_last_axis(view, 0) ? view.node.input(0) : ValueId{};
    }
    const auto slices = view.slice_axes();
    if (!slices || slices->size() != 1 || slices->front().axis + 1 != view.input(0).rank())
      return {};
    const auto range = slice_range(slices->front(), width);
    return range && range->step == 1 && range->first == which * half ? view.node.input(0)
                                                                     : ValueId{};
  }

  ValueId whole_of(ValueId lower, ValueId upper) const {
    const ValueId whole = whole_of(lower, 0);
    return whole == whole_of(upper, 1) ? whole : ValueId{};
  }

  std::optional<Rotation> find_sum(NodeId root) const {
    const auto found = match::find(rewriter_, patterns_.as_sum, root);
    if (!found || !joins_two_halves(model_.value((*found)[patterns_.swapped]).producer))
      return std::nullopt;
    const ValueId whole = whole_of((*found)[patterns_.lower], (*found)[patterns_.upper]);
    ValueId x = (*found)[patterns_.x];
    ValueId cos = (*found)[patterns_.cos];
    if (x != whole) std::swap(x, cos);
    if (x != whole) return std::nullopt;
    return Rotation{x, {cos, (*found)[patterns_.sin]}, true, found->nodes};
  }

  /// This is a product of two complex numbers, so the match may have either as the first.
  std::optional<Rotation> find_by_halves(NodeId root) const {
    const auto found = match::find(rewriter_, patterns_.by_halves, root);
    if (!found || !joins_two_halves(root)) return std::nullopt;
    std::array halves{(*found)[patterns_.lower], (*found)[patterns_.upper]};
    std::array tables{(*found)[patterns_.cos], (*found)[patterns_.sin]};
    if (facts_[whole_of(halves[0], halves[1])].rank() != 4U) std::swap(halves, tables);
    const ValueId x = whole_of(halves[0], halves[1]);
    return x ? std::optional(Rotation{x, tables, false, found->nodes}) : std::nullopt;
  }

  static bool stores_equal_halves(const Tensor& table) {
    constexpr uint64_t most_bytes = uint64_t{1} << 28;
    const size_t half = table.dims.back() / 2 * bit_width(table.type) / 8;
    if (table.bytes() > most_bytes || half == 0 || bit_width(table.type) % 8 != 0) return false;
    const std::string bytes = table.data->read_all();
    for (size_t row = 0; row < bytes.size(); row += 2 * half) {
      if (bytes.compare(row, half, bytes, row + half, half) != 0) return false;
    }
    return true;
  }

  /// Whether the node hands on whole rows of its first input.
  bool keeps_rows(const NodeView& view) const {
    const Node& node = view.node;
    if (has_trait(node, Trait::unary | Trait::reshape) || node.is("Expand")) return true;
    if (node.is("Gather")) return !is_last_axis(view, 0);
    const auto slices = node.is("Slice") ? view.slice_axes() : std::nullopt;
    return slices && std::ranges::none_of(*slices, [&](const SliceAxis& slice) {
             return slice.axis + 1 == view.input(0).rank();
           });
  }

  /// Whether each row of `width` elements is proved to hold the same half twice.
  bool has_equal_halves(ValueId value, int64_t width, int depth = 0) {
    constexpr int deepest = 16;
    if (width_of(value) != width || depth > deepest) return false;
    if (const auto known = equal_halves_.find(value); known != equal_halves_.end())
      return known->second;
    const auto holds_for = [&](ValueId input) { return has_equal_halves(input, width, depth + 1); };
    const auto is_flat_or_holds = [&](ValueId input) {
      return facts_[input].rank() == 0U || width_of(input) == 1 || holds_for(input);
    };
    const NodeId id = model_.value(value).producer;
    bool holds = false;
    if (const TensorPtr table = constant_tensor(model_, value)) {
      holds = stores_equal_halves(*table);
    } else if (id && rewriter_.producer(value, model_.node(id).graph, {model_.node(id).op_type})) {
      const Node& node = model_.node(id);
      holds = node.is("Concat") ? joins_two_halves(id) && node.input(0) == node.input(1)
              : has_trait(node, Trait::broadcasting)
                  ? std::ranges::all_of(node.inputs, is_flat_or_holds)
                  : keeps_rows(view_of(id)) && holds_for(node.input(0));
    }
    return equal_halves_[value] = holds;
  }

  /// With the leading axes that broadcasting gives it.
  Exprs table_dims(ValueId table) const {
    Exprs dims = *facts_[table].dims;
    dims.insert(dims.begin(), 4 - dims.size(), 1);
    return dims;
  }

  /// All heads share the angles, so the tables tell [batch, heads, length] from the other order.
  size_t head_axis(const Rotation& rotation) const {
    const auto is_shared = [&](ValueId table) { return table_dims(table)[1] == 1; };
    return std::ranges::all_of(rotation.tables, is_shared) ? 1 : 2;
  }

  const char* obstacle(const Rotation& rotation, int64_t opset) {
    const Fact& x = facts_[rotation.x];
    const auto has_few_axes = [&](ValueId table) { return facts_[table].rank().value_or(5) <= 4; };
    if (x.rank() != 4U || !std::ranges::all_of(rotation.tables, has_few_axes))
      return "it is not known to rotate four axes";
    if (opset < oldest_opset_for_rotation) return "it needs opset 11; the opset pass can raise it";
    if ((x.element != ElementType::float32 && x.element != ElementType::float16) ||
        !rewriter_.context.target.runs("RotaryEmbedding", x.element))
      return "runtimes have no RotaryEmbedding for its type";
    const size_t heads = head_axis(rotation);
    const int64_t width = *width_of(rotation.x);
    if ((*x.dims)[heads].number().value_or(0) < 1) return "the number of its heads is not fixed";
    for (const ValueId table : rotation.tables) {
      const Exprs dims = table_dims(table);
      const Expr rows = (*x.dims)[3 - heads];
      if (dims[heads] != 1) return "its angles may differ from head to head";
      if (math_.broadcast((*x.dims)[0], dims[0]) != (*x.dims)[0] ||
          (rows == 1 && dims[3 - heads] != 1))
        return "its angles may stretch what it rotates";
      if (rotation.is_doubled ? !has_equal_halves(table, width) : dims[3] != width / 2)
        return "the two halves are not known to turn by the same angles";
    }
    return nullptr;
  }

  /// Nodes that several rotations share, such as a table in the operator's form, are made once.
  template <typename Make>
  ValueId shared(char role, ValueId source, const Exprs& sizes, Make make) {
    const SharedKey key{role, graph_, source, sizes};
    for (const auto* known : {&shared_, &made_}) {
      const auto found = known->find(key);
      if (found != known->end() && model_.contains(found->second)) return found->second;
    }
    const ValueId value = make();
    return made_[key] = value;
  }

  /// The operators broadcast nothing, and take [batch, length, width / 2].
  ValueId add_table(Rewrite& rewrite, const Rotation& rotation, ValueId table) {
    const Exprs& x = *facts_[rotation.x].dims;
    const auto rows = static_cast<int64_t>(3 - head_axis(rotation));
    const int64_t half = *x[3].number() / 2;
    const Exprs dims = table_dims(table);
    if (facts_[table].rank() != 4U)
      table = rewrite.add("Expand", {table, rewrite.integers({1, 1, 1, 1})});
    if (rotation.is_doubled) {
      table = rewrite.add(
          "Slice", {table, rewrite.integers({0}), rewrite.integers({half}), rewrite.integers({3})});
    }
    table =
        rewrite.add("Gather", {table, scalar(rewrite, 0)}, {integer_attribute("axis", 3 - rows)});
    if (dims[0] == x[0] && dims[rows] == x[rows]) return table;
    const ValueId shape = shared('s', {}, {x[0], x[rows]}, [&] {
      const ValueId sizes =
          rewrite.add("Gather", {rewrite.add("Shape", {rotation.x}), rewrite.integers({0, rows})});
      return rewrite.add("Concat", {sizes, rewrite.integers({1})}, {integer_attribute("axis", 0)});
    });
    return rewrite.add("Expand", {table, shape});
  }

  static ValueId scalar(Rewrite& rewrite, int64_t value) {
    return rewrite.constant(make_tensor(ElementType::int64, {}, std::vector{value}));
  }

  /// ONNX Runtime's own operator looks each position up in a matrix, so it is given one with a row
  /// for each, and the numbers of the rows.
  static ValueId add_row_numbers(Rewrite& rewrite, ValueId table) {
    const ValueId sizes =
        rewrite.add("Gather", {rewrite.add("Shape", {table}), rewrite.integers({0, 1})});
    const ValueId count = rewrite.add("ReduceProd", {sizes}, {integer_attribute("keepdims", 0)});
    const ValueId numbers = rewrite.add("Range", {scalar(rewrite, 0), count, scalar(rewrite, 1)});
    return rewrite.add("Reshape", {numbers, sizes});
  }

  void fuse(const Rotation& rotation, bool is_standard) {
    const Node& root = model_.node(rotation.nodes[0]);
    const ValueId result = root.output(0);
    const Exprs& x = *facts_[rotation.x].dims;
    const size_t heads = head_axis(rotation);
    const Exprs sizes{x[0], x[3 - heads], x[3], static_cast<int64_t>(heads)};
    graph_ = root.graph;
    made_.clear();

    Rewrite rewrite(rewriter_, rotation.nodes[0], "it is part of a fused rotary embedding");
    rewrite.name_like(rotation.nodes[0]);
    rewrite.remove(rotation.nodes);
    Node fused{.op_type = "RotaryEmbedding",
               .inputs = {rotation.x},
               .domain = is_standard ? "" : runtime_domain};
    for (const ValueId source : rotation.tables) {
      ValueId table =
          shared('t', source, sizes, [&] { return add_table(rewrite, rotation, source); });
      if (!is_standard && fused.inputs.size() == 1)
        fused.inputs.push_back(
            shared('n', source, sizes, [&] { return add_row_numbers(rewrite, table); }));
      if (!is_standard) {
        table = shared('m', source, sizes, [&] {
          return rewrite.add("Flatten", {table}, {integer_attribute("axis", 2)});
        });
      }
      fused.inputs.push_back(table);
    }
    // With four axes, the operators take the heads to come before the length.
    const int64_t count = *x[heads].number();
    const int64_t width = *x[3].number();
    if (heads == 2) {
      fused.inputs[0] =
          rewrite.add("Reshape", {rotation.x, rewrite.integers({0, 0, count * width})});
      fused.attributes = {integer_attribute("num_heads", count)};
    }
    ValueId rotated = rewrite.add(std::move(fused))[0];
    rewrite.explain(model_.value(rotated).producer,
                    fmt::format("a rotary embedding of size {}", width));
    if (heads == 2)
      rotated = rewrite.add("Reshape", {rotated, rewrite.integers({0, 0, count, width})});
    rewrite.replace(result, rotated);
    if (!rewrite.commit()) return;
    for (const auto& [key, value] : made_) shared_[key] = value;
    if (!is_standard) {
      rewriter_.editor.note(
          "The model now needs ONNX Runtime, since this RotaryEmbedding is its own operator. "
          "From opset 23, rotary embeddings are fused within standard ONNX.");
    }
  }

  using SharedKey = std::tuple<char, GraphId, ValueId, Exprs>;

  Rewriter& rewriter_;
  const Model& model_;
  const Facts& facts_;
  Expressions& math_;
  RotationPatterns patterns_;
  std::map<ValueId, bool> equal_halves_;
  GraphId graph_;
  /// By earlier Rewrites, and by the one under way.
  std::map<SharedKey, ValueId> shared_;
  std::map<SharedKey, ValueId> made_;
};

}  // namespace

bool may_have_rotations(const Model& model) {
  return std::ranges::any_of(editable_nodes(model), [&](NodeId id) {
    const Node& node = model.node(id);
    if (!node.is("Concat") || node.inputs.size() != 2 || !node.input(0)) return false;
    const NodeId first = model.value(node.input(0)).producer;
    return first && (model.node(first).is("Neg") || model.node(first).is("Sub"));
  });
}

void fuse_rotations(Rewriter& rewriter, Facts& facts) {
  RotationFuser fuser(rewriter, facts);
  // In running order and once each, so that what one rotation makes is there for the next.
  std::vector<NodeId> nodes;
  rewriter.for_each_node([&](NodeId id, const NodeView&) { nodes.push_back(id); });
  for (const NodeId id : nodes) {
    rewriter.context.progress.check();
    if (rewriter.model.contains(id)) fuser.visit(id, rewriter.view(id));
  }
}

}  // namespace tare::attention
