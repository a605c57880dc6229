// The standard streams.
#pragma once

namespace tare {

bool standard_error_is_terminal();

/// Makes a write to a stream that is closed, or that nobody reads any more, simply fail. Otherwise
/// the first would land in whatever file took the stream's number, and the second end the program.
void survive_closed_streams();

}  // namespace tare
