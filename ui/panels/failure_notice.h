// How the window tells of work that failed or was cancelled.
#pragma once

#include "ui/common/notice_bar.h"
#include "ui/common/text.h"
#include "ui/jobs/jobs.h"

namespace tare::ui {

inline Notice failure_notice(const QString& title, const JobFailure& failure) {
  return {failure.cancelled ? Notice::Kind::warning : Notice::Kind::error,
          title,
          {sentence(display_lines(failure.message.toStdString()))}};
}

}  // namespace tare::ui
