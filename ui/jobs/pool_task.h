#pragma once

#include <functional>

class QThreadPool;

namespace tare::ui {

/// Like QThreadPool::start, but with a hand-over that ThreadSanitizer can see. It cannot see the
/// locks inside Qt, and would report a race on all that `task` reads.
void start_task(QThreadPool& pool, std::function<void()> task);

}  // namespace tare::ui
