#include "ui/state/document.h"

#include "core/base/text.h"
#include "core/imports/opened_file.h"
#include "core/scenario/editing.h"
#include "core/scenario/json/scenario_json.h"
#include "ui/state/output_file.h"
#include "ui/state/qt_text.h"

#include <QFileInfo>

#include <utility>

namespace stallscope::ui {

/// A scenario is small, so a step keeps both versions whole.
class Document::Edit : public QUndoCommand {
public:
    Edit(Document& document, Scenario before, Scenario after, const QString& description)
        : QUndoCommand(description), document_(document), before_(std::move(before)),
          after_(std::move(after)) {}

    void undo() override { restore(before_); }
    void redo() override { restore(after_); }

private:
    void restore(const Scenario& scenario) {
        if (document_.isDragging()) {
            document_.dragStart_ = scenario;
        }
        document_.show(scenario);
    }

    Document& document_;
    Scenario before_;
    Scenario after_;
};

Document::Document(Scenario scenario) : scenario_(std::move(scenario)), saved_(scenario_) {
    undoStack_.setUndoLimit(1000);
}

QString Document::title() const {
    if (!filePath_.isEmpty()) {
        return QFileInfo(filePath_).fileName();
    }
    return scenario_.name.empty() ? tr("Untitled") : toQString(scenario_.name);
}

void Document::set(const Setting& setting, const Value& value) {
    // A dialog can swallow a drag's release, and the next control must not undo that drag.
    if (dragged_ != nullptr && dragged_ != setting.parameter) {
        endDrag();
    }
    if (dragStart_) {
        dragged_ = setting.parameter;
        show(withSetting(*dragStart_, setting, value));
    } else {
        edit(withSetting(scenario_, setting, value), toQString(setting.parameter->label));
    }
}

void Document::edit(Scenario scenario, const QString& description) {
    endDrag();
    if (scenario != scenario_) {
        validate(scenario);
        undoStack_.push(new Edit(*this, scenario_, std::move(scenario), description));
    }
}

void Document::beginDrag() {
    endDrag();
    dragStart_ = scenario_;
}

void Document::endDrag() {
    const std::optional<Scenario> start = std::exchange(dragStart_, std::nullopt);
    const Parameter* dragged = std::exchange(dragged_, nullptr);
    if (!start) {
        return;
    }
    if (dragged != nullptr && *start != scenario_) {
        undoStack_.push(new Edit(*this, *start, scenario_, toQString(dragged->label)));
    }
    emit dragEnded();
}

void Document::reset(Scenario scenario, const QString& filePath, DocumentUse use) {
    endDrag();
    use_ = use;
    measurements_.reset();
    undoStack_.clear();
    saved_ = scenario;
    filePath_ = filePath;
    show(std::move(scenario));
    emit fileChanged();
}

void Document::open(const std::shared_ptr<const OpenedFile>& file, const QString& path) {
    // Saving must not write a scenario over a file of another format.
    reset(file->scenario,
          file->format == FileFormat::Scenario ? QFileInfo(path).absoluteFilePath() : QString());
    if (file->hasMeasurements()) {
        measurements_ = file;
        emit measurementsOpened();
    } else if (file->shortlist) {
        shortlist_.open(*file->shortlist, QFileInfo(path).absoluteFilePath());
        emit shortlistOpened();
    } else if (file->modelConfig) {
        emit modelAssumed(QString::fromStdString(join(file->modelConfig->assumptions, " ")));
    } else if (!file->warnings.empty()) {
        emit fabricAudited(QString::fromStdString(file->warnings.front()),
                           static_cast<int>(file->warnings.size()));
    }
}

void Document::saveAs(const QString& filePath) {
    saveFile(filePath, scenarioToJson(scenario_));
    saved_ = scenario_;
    filePath_ = QFileInfo(filePath).absoluteFilePath();
    emit fileChanged();
}

void Document::show(Scenario scenario) {
    if (scenario != scenario_) {
        scenario_ = std::move(scenario);
        emit scenarioChanged();
    }
}

} // namespace stallscope::ui
