// Static int8: a product's input is rounded too, to a range that was found on real inputs. Runtimes
// fuse each operator between such pairs into an integer kernel, and keep the values in 8 bits.
//
// Before: y = Add(Relu(Conv(x, w, b)), z)
// After:  y = R(Add(R(Relu(Conv(R(x), DQ(w_int8), DQ(b_int32)))), R(z)))   where R(v) = DQ(Q(v))
//
// A matrix product keeps its float result. In the signed layout, which TensorRT takes, so does a
// convolution, and the bias stays float.
#pragma once

#include <map>
#include <set>

#include "core/measure/activations.h"
#include "core/passes/precision/forms.h"

namespace tare {

/// A convolution's result, after the Relu or Clip that is fused with it.
ValueId result_of(const Model& model, NodeId convolution);
/// Whether another convolution or product follows. What leads straight to an output stays float.
bool may_round_result(const Model& model, NodeId convolution);

class StaticValues {
 public:
  /// `products` are the nodes of the main graph that get static inputs.
  StaticValues(const Model& model, const std::set<NodeId>& products, bool is_signed);

  /// Every value that is rounded. Fewer products round no others.
  std::vector<ValueId> values() const;

  /// Replaces the weight and the bias of one of the products. Returns how many bytes it stored.
  uint64_t store_weight(Converter& converter, Rewrite& nodes, const QuantizedWeight& weight,
                        const ValueRanges& ranges) const;
  void round_values(Converter& converter, const ValueRanges& ranges) const;

 private:
  ActivationGrid grid_for(ValueId value, const ValueRanges& ranges) const;

  bool is_signed_;
  /// Those that all readers get rounded, each with the value whose range it takes.
  std::map<ValueId, ValueId> whole_;
  /// The others, which only these products do.
  std::map<ValueId, std::vector<NodeId>> for_products_;
};

}  // namespace tare
