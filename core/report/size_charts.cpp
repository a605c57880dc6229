#include "core/report/size_charts.h"

#include <algorithm>
#include <unordered_map>

#include "core/base/text.h"

namespace tare {
namespace {

void pair_bars(std::vector<SizeBar>& bars, const std::vector<Share>& after) {
  std::unordered_map<std::string, size_t> by_label;
  for (size_t index = 0; index < bars.size(); ++index) {
    by_label.emplace(bars[index].label, index);
    bars[index].bytes_after = 0;
  }
  for (const Share& share : after) {
    const auto [found, is_new] = by_label.emplace(share.label, bars.size());
    if (is_new) bars.push_back({.label = share.label});
    bars[found->second].bytes_after = share.bytes;
  }
  std::ranges::stable_sort(bars, std::greater(), [](const SizeBar& bar) {
    return std::max(bar.bytes, *bar.bytes_after);
  });
}

SizeBar merge_bars(std::span<const SizeBar> bars) {
  SizeBar rest{.label = counted(bars.size(), "other"), .largest_row = bars.front().largest_row};
  for (const SizeBar& bar : bars) {
    rest.bytes += bar.bytes;
    std::ranges::transform(rest.by_kind, bar.by_kind, rest.by_kind.begin(), std::plus());
    if (bar.bytes_after) rest.bytes_after = rest.bytes_after.value_or(0) + *bar.bytes_after;
  }
  return rest;
}

void add_leaves(std::span<const SizeNode> nodes, BytesByKind& sums) {
  for (const SizeNode& node : nodes) {
    if (node.children.empty()) sums[static_cast<size_t>(node.kind)] += node.bytes;
    add_leaves(node.children, sums);
  }
}

}  // namespace

uint32_t kind_colour(ByteKind kind) {
  switch (kind) {
    case ByteKind::needed_weights:
      return 0x7fabec;
    case ByteKind::duplicates:
      return 0xf58f7c;
    case ByteKind::transposed_copies:
      return 0xf7bd5c;
    case ByteKind::unused_weights:
      return 0xe590c4;
    case ByteKind::attribute_constants:
      return 0x6cc8d0;
    case ByteKind::structure:
      return 0xa3afc0;
    case ByteKind::names:
      return 0x92cfa3;
    case ByteKind::shapes:
      return 0xb7a9e8;
    case ByteKind::doc_strings:
      return 0xbfcf8a;
    case ByteKind::debug_metadata:
      return 0xe6d263;
    case ByteKind::other_metadata:
      return 0xc3d3d9;
    case ByteKind::padding:
      return 0xdcbd9f;
    case ByteKind::unreferenced:
      return 0xd09a8e;
  }
  return 0;
}

std::vector<SizeBar> size_bars(const Ledger& ledger, const Ledger* after, RollupBy by,
                               size_t most) {
  std::vector<SizeBar> bars;
  for (Share& share : roll_up(ledger, by)) {
    bars.push_back({std::move(share.label), share.bytes, share.by_kind, {}, share.largest_row});
  }
  if (after && (by == RollupBy::kind || by == RollupBy::op || by == RollupBy::element_type)) {
    pair_bars(bars, roll_up(*after, by));
  }
  if (bars.size() > most) {
    bars[most - 1] = merge_bars(std::span(bars).subspan(most - 1));
    bars.resize(most);
  }
  return bars;
}

std::vector<size_t> peak_steps(std::span<const MemoryStep> steps, size_t most) {
  const size_t stretch = (steps.size() + most - 1) / most;
  std::vector<size_t> peaks;
  for (size_t first = 0; first < steps.size(); first += stretch) {
    const auto part = steps.subspan(first, std::min(stretch, steps.size() - first));
    peaks.push_back(first +
                    (std::ranges::max_element(part, {}, &MemoryStep::live_bytes) - part.begin()));
  }
  return peaks;
}

BytesByKind bytes_by_kind(std::span<const SizeNode> nodes) {
  BytesByKind sums{};
  add_leaves(nodes, sums);
  return sums;
}

}  // namespace tare
