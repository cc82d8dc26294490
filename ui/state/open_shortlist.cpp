#include "ui/state/open_shortlist.h"

#include <QUndoStack>

namespace stallscope::ui {

class OpenShortlist::Edit : public QUndoCommand {
public:
    Edit(OpenShortlist& owner, Shortlist other, const QString& description)
        : QUndoCommand(description), owner_(owner), other_(std::move(other)) {}

    void undo() override { redo(); }
    void redo() override {
        std::swap(owner_.value_, other_);
        emit owner_.changed();
    }

private:
    OpenShortlist& owner_;
    Shortlist other_;
};

void OpenShortlist::edit(Shortlist shortlist, const QString& description) {
    if (shortlist != value_) {
        undoStack_.push(new Edit(*this, std::move(shortlist), description));
    }
}

void OpenShortlist::open(Shortlist shortlist, const QString& filePath) {
    value_ = saved_ = std::move(shortlist);
    filePath_ = filePath;
    emit changed();
}

} // namespace stallscope::ui
