#include "core/tensor/hashing.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <numeric>

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

namespace tare {
namespace {

class Hasher {
 public:
  Hasher() : state_(XXH3_createState(), XXH3_freeState) {
    if (!state_) throw std::bad_alloc();
    XXH3_128bits_reset(state_.get());
  }

  void add(std::span<const std::byte> bytes) {
    XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
  }
  Digest digest() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
    return {hash.high64, hash.low64};
  }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_;
};

/// Which members equal the first, and which do not.
struct Verdict {
  std::vector<size_t> equal;
  std::vector<size_t> different;
};

/// Reads the first member once, hashing it and comparing each chunk with the members in
/// `undecided`. One that differs is dropped at once. Returns the digest if any is left.
std::optional<Digest> compare_bytes(std::span<const Payload* const> payloads, size_t first,
                                    std::vector<size_t>& undecided, std::vector<size_t>& different,
                                    Progress& progress) {
  const uint64_t size = payloads[first]->size();
  const size_t most = std::min<uint64_t>(size, chunk_bytes);
  const auto buffer = std::make_unique_for_overwrite<std::byte[]>(2 * most);
  Hasher hasher;
  for (uint64_t offset = 0; offset < size && !undecided.empty(); offset += most) {
    const std::span expected(buffer.get(), std::min<uint64_t>(most, size - offset));
    const std::span found(buffer.get() + most, expected.size());
    payloads[first]->read(offset, expected);
    hasher.add(expected);
    progress.advance(expected.size());
    std::erase_if(undecided, [&](size_t member) {
      payloads[member]->read(offset, found);
      progress.advance(found.size());
      const bool differs = std::memcmp(expected.data(), found.data(), found.size()) != 0;
      if (differs) different.push_back(member);
      return differs;
    });
  }
  return undecided.empty() ? std::nullopt : std::optional(hasher.digest());
}

Verdict compare_with_first(std::span<const Payload* const> payloads,
                           std::span<const size_t> members, Progress& progress) {
  const Payload& first = *payloads[members[0]];
  const PayloadFacts known = first.facts();
  Verdict verdict{.equal = {members[0]}};
  std::vector<size_t> undecided;
  for (const size_t member : members.subspan(1)) {
    const PayloadFacts facts = payloads[member]->facts();
    if (known.twin_set != 0 && facts.twin_set == known.twin_set) {
      verdict.equal.push_back(member);
    } else if (known.digest && facts.digest && *known.digest != *facts.digest) {
      verdict.different.push_back(member);
    } else {
      undecided.push_back(member);
    }
  }
  if (undecided.empty()) return verdict;

  if (const auto digest =
          compare_bytes(payloads, members[0], undecided, verdict.different, progress)) {
    const auto remember = [&](PayloadFacts& facts) {
      facts.digest = digest;
      facts.twin_set = known.twin_set != 0 ? known.twin_set : first.serial();
    };
    first.learn(remember);
    for (const size_t member : undecided) payloads[member]->learn(remember);
    verdict.equal.insert(verdict.equal.end(), undecided.begin(), undecided.end());
  }
  std::ranges::sort(verdict.equal);
  std::ranges::sort(verdict.different);
  return verdict;
}

}  // namespace

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

uint64_t sample_of(const Payload& payload) {
  constexpr size_t stretch = 64;
  constexpr size_t stretches = 3;
  if (payload.size() <= small_tensor_bytes && payload.in_memory()) {
    return hash_bytes(*payload.in_memory());
  }
  if (const auto known = payload.facts().sample) return *known;

  std::string bytes;
  if (payload.size() <= small_tensor_bytes) {
    bytes = payload.read_all();
  } else {
    bytes.resize(stretch * stretches);
    for (size_t i = 0; i < stretches; ++i) {
      payload.read((payload.size() - stretch) / (stretches - 1) * i,
                   std::as_writable_bytes(std::span(bytes).subspan(i * stretch, stretch)));
    }
  }
  const uint64_t sample = hash_bytes(bytes);
  payload.learn([&](PayloadFacts& facts) { facts.sample = sample; });
  return sample;
}

Digest digest_of(const Payload& payload, Progress& progress) {
  if (const auto known = payload.facts().digest) return *known;
  Hasher hasher;
  payload.for_each_chunk(progress, [&](std::span<const std::byte> chunk) { hasher.add(chunk); });
  const Digest digest = hasher.digest();
  payload.learn([&](PayloadFacts& facts) { facts.digest = digest; });
  return digest;
}

std::vector<std::vector<size_t>> equal_sets(std::span<const Payload* const> payloads,
                                            Progress& progress) {
  std::vector<std::vector<size_t>> sets;
  const auto split_off_first = [&](std::span<const size_t> members) {
    Verdict verdict = compare_with_first(payloads, members, progress);
    if (verdict.equal.size() > 1) sets.push_back(std::move(verdict.equal));
    return std::move(verdict.different);
  };
  if (payloads.size() < 2) return sets;

  // Payloads whose samples agree are nearly always equal, and then one reading settles it.
  std::vector<size_t> all(payloads.size());
  std::iota(all.begin(), all.end(), size_t{0});
  const std::vector<size_t> rest = split_off_first(all);
  if (rest.size() < 2) return sets;

  std::map<Digest, std::vector<size_t>> by_digest;
  for (const size_t member : rest)
    by_digest[digest_of(*payloads[member], progress)].push_back(member);
  for (auto& [digest, members] : by_digest) {
    while (members.size() > 1) members = split_off_first(members);
  }
  return sets;
}

bool same_content(const Tensor& left, const Tensor& right, Progress& progress) {
  if (&left == &right) return true;
  if (left.opaque || right.opaque || left.type != right.type || left.dims != right.dims ||
      left.bytes() != right.bytes()) {
    return false;
  }
  if (left.data == right.data) return true;
  if (left.data->in_memory() && right.data->in_memory()) {
    return *left.data->in_memory() == *right.data->in_memory();
  }
  return !equal_sets(std::array{left.data.get(), right.data.get()}, progress).empty();
}

}  // namespace tare
