#include "core/pipeline/budget.h"

#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/io/write/storage.h"

namespace tare {

SizeLimit SizeLimit::parse(std::string_view text) {
  if (!text.ends_with('%')) return {.bytes = parse_size(text)};
  const std::string_view number = text.substr(0, text.find_last_not_of(' ', text.size() - 2) + 1);
  double percent = 0;
  if (std::from_chars(number.begin(), number.end(), percent, std::chars_format::fixed).ptr !=
          number.end() ||
      !(percent > 0 && percent <= 100))
    fail<UsageError>("\"{}\" is not a percentage above 0 and up to 100", text);
  return {.percent = percent};
}

std::string SizeLimit::text() const {
  return percent > 0 ? fmt::format("{}%", percent) : size_text(bytes);
}

uint64_t SizeLimit::of(uint64_t source_bytes) const {
  return percent > 0 ? static_cast<uint64_t>(static_cast<double>(source_bytes) * percent / 100)
                     : bytes;
}

void PrecisionReport::scale_to(double measured_error) {
  if (!(predicted_error > 0 && measured_error > 0 && std::isfinite(measured_error))) return;
  for (CurvePoint& point : curve) point.error *= measured_error / *predicted_error;
  predicted_error = measured_error;
}

}  // namespace tare
