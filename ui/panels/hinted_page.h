#pragma once

#include "ui/panels/result_page.h"

class QStackedLayout;

namespace stallscope::ui {

class TextLabel;

/// A page that says why, when it has nothing to show.
class HintedPage : public ResultPage {
protected:
    HintedPage(Workspace& workspace, const QString& name);

    /// Holds the page's own parts.
    QWidget* body() const { return body_; }
    /// In place of the body. An empty hint brings that back.
    void showHint(const QString& hint);
    /// For a page that waits for the simulation, or in vain.
    QString hintWhileWaiting(const QString& waiting) const;
    /// For a page that would name the culprit.
    void closeDuringPuzzles() { spoilsPuzzles_ = true; }

private:
    QStackedLayout* stack_;
    QWidget* body_;
    TextLabel* hint_;
    bool spoilsPuzzles_ = false;
};

/// A page of what the first run's timings tell. Early estimates have none, so it keeps the last, dimmed.
class ObservedPage : public HintedPage {
protected:
    using HintedPage::HintedPage;

    void refresh() final;
    /// The job has timings and a diagnosis.
    virtual void present(const Result& result, const JobResult& job, bool isCurrent) = 0;

private:
    std::shared_ptr<const Result> observed_;
    std::size_t job_ = 0;
};

} // namespace stallscope::ui
