#include "ui/fabric/job_legend.h"

#include "ui/fabric/scene/scene.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QMouseEvent>
#include <QPainter>

namespace stallscope::ui {
namespace {

constexpr int chipRoom = 17;
constexpr int jobGap = 18;

} // namespace

JobLegend::JobLegend(Workspace& workspace) : workspace_(workspace) {
    setObjectName("jobLegend");
    setAccessibleName(tr("Colours of the jobs"));
    setFont(captionFont());
    setFixedHeight(fontMetrics().height() + 6);
    workspace.watchResults(this, [this] { refresh(); });
}

void JobLegend::refresh() {
    names_.clear();
    if (const auto& result = workspace_.runner.result(); result && result->jobs.size() > 1) {
        for (const JobResult& job : result->jobs) {
            names_ << fontMetrics().elidedText(toQString(job.name).simplified(), Qt::ElideRight, 200);
        }
    }
    setVisible(parentWidget() != nullptr && !names_.isEmpty());
    update();
}

QRect JobLegend::placeOf(qsizetype job) const {
    QRect place(16 - jobGap, 0, 0, height());
    for (qsizetype at = 0; at <= job; ++at) {
        place = {place.x() + place.width() + jobGap, 0,
                 chipRoom + fontMetrics().horizontalAdvance(names_[at]), height()};
    }
    return place;
}

void JobLegend::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    QPainter painter(this);
    for (qsizetype job = 0; job < names_.size(); ++job) {
        const QRect place = placeOf(job);
        const bool isSelected = static_cast<std::size_t>(job) == workspace_.selection.job();
        painter.fillRect(place.x(), height() / 2 - 6, 12, 12, theme.jobColor(job));
        painter.setPen(isSelected ? theme.text : theme.mutedText);
        painter.drawText(place.adjusted(chipRoom, 0, 2, 0), Qt::AlignVCenter, names_[job]);
        if (isSelected) {
            painter.fillRect(place.x(), height() - 2, place.width(), 2, theme.accent);
        }
    }
}

void JobLegend::mousePressEvent(QMouseEvent* event) {
    for (qsizetype job = 0; job < names_.size(); ++job) {
        if (placeOf(job).contains(event->pos()) &&
            static_cast<std::size_t>(job) < workspace_.document.scenario().jobs.size()) {
            workspace_.selection.select("jobs", {static_cast<std::size_t>(job)});
        }
    }
}

} // namespace stallscope::ui
