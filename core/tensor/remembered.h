// Answers that took reading a tensor, kept with its payload so that the next preview has them.
#pragma once

#include <memory>
#include <string>

#include "core/tensor/tensor.h"

namespace tare {

/// Null if nothing is remembered. A question always has the same type of answer.
template <typename Answer>
std::shared_ptr<const Answer> recalled(const Tensor& tensor, const std::string& question) {
  const std::string key = describe(tensor) + question;
  for (const auto& [asked, answer] : tensor.data->facts().answers) {
    if (asked == key) return std::static_pointer_cast<const Answer>(answer);
  }
  return nullptr;
}

/// The answer must not hold the tensor, which would then never be freed.
template <typename Answer>
void remember(const Tensor& tensor, const std::string& question, Answer answer) {
  // Trying out thresholds asks ever new questions.
  constexpr size_t most_answers = 16;
  std::string key = describe(tensor) + question;
  auto kept = std::make_shared<const Answer>(std::move(answer));
  tensor.data->learn([&](PayloadFacts& facts) {
    if (facts.answers.size() == most_answers) facts.answers.erase(facts.answers.begin());
    facts.answers.emplace_back(std::move(key), std::move(kept));
  });
}

template <typename Find>
auto remembered(const Tensor& tensor, const std::string& question, Find find) {
  using Answer = decltype(find());
  if (const auto known = recalled<Answer>(tensor, question)) return *known;
  Answer answer = find();
  remember(tensor, question, answer);
  return answer;
}

}  // namespace tare
