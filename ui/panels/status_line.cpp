#include "ui/panels/status_line.h"

#include "core/base/format.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

namespace stallscope::ui {
namespace {

std::string progressOf(const Workspace& workspace) {
    if (!workspace.runner.error().isEmpty()) {
        return "Cannot run";
    }
    const JobResult* job = workspace.selectedJob();
    if (job == nullptr || !workspace.runner.isCurrent()) {
        return "Simulating…";
    }
    const Result& result = *workspace.runner.result();
    std::string text = formatCount(result.scenario.runs, "run");
    if (!result.settled()) {
        text = formatCount(result.runs) + " of " + text;
    }
    if (job->jct.samples().size() > 1) {
        const double percent = 100 * job->meanJct.relativeError();
        text += " · mean JCT ±" + (percent < 0.01 ? "0.01" : formatNumber(percent, 2)) + "%";
    }
    return text;
}

} // namespace

StatusLine::StatusLine(const Workspace& workspace) : TextLabel({}, Tone::Muted) {
    setObjectName("status");
    setFont(scaledFont(0.9));
    setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    fitInto(1);
    workspace.watchResults(this, [this, &workspace] {
        setText(toQString(progressOf(workspace) + " · flow engine · seed " +
                          std::to_string(workspace.document.scenario().seed)));
    });
}

} // namespace stallscope::ui
