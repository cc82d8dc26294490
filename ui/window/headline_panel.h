#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QHBoxLayout;

namespace stallscope::ui {

class TextLabel;

/// The selected job's five figures and the sentence that explains them, or why the scenario cannot run.
class HeadlinePanel : public QWidget {
public:
    explicit HeadlinePanel(const Workspace& workspace);

private:
    struct Figure {
        TextLabel* name = nullptr;
        TextLabel* value = nullptr;
        TextLabel* detail = nullptr;

        void show(const std::string& valueText, const std::string& detailText,
                  const QString& otherName = {}) const;
    };

    static Figure addFigure(QHBoxLayout& row, const QString& name, const QString& help, int stretch);
    void refresh();
    void showJob(const Result& result, const JobResult& job);
    void showTraining(const Result& result, const JobResult& job);
    void findCulprit(const Result& result, const JobResult& job);
    void showServing(const JobResult& job);

    /// The fault that the last diagnosis names, and what it was made of.
    struct Culprit {
        std::string element;
        QString finding;
        std::size_t job = 0;
        std::vector<FaultSpec> faults;
    };

    const Workspace& workspace_;
    std::optional<Culprit> culprit_;
    QWidget* figures_;
    Figure stall_;
    Figure step_;
    Figure jct_;
    Figure lost_;
    Figure paceSetter_;
    TextLabel* sentence_;
};

} // namespace stallscope::ui
