#pragma once

#include "ui/state/packets/replay.h"

#include <QWidget>

namespace stallscope::ui {

/// The colours of offered load, from idle past 100% to several times a link's rate. In a replay: those of
/// queue depth, and the signs on the links.
class LoadLegend : public QWidget {
public:
    explicit LoadLegend(const Replay& replay);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();
    int signsWidth() const;
    void paintSigns(QPainter& painter) const;

    const Replay& replay_;
    QString title_;
    QStringList ticks_;
};

} // namespace stallscope::ui
