#include "ui/window/headline/lesson_headline.h"

#include "ui/state/lesson_session.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"
#include "ui/window/headline/figure_column.h"

#include <QBoxLayout>

namespace stallscope::ui {

LessonHeadline::LessonHeadline(const Workspace& workspace) : workspace_(workspace), caption_(new TextLabel) {
    auto* row = new QHBoxLayout;
    row->setSpacing(14);
    for (std::size_t index = 0; index < maxFiguresInPage; ++index) {
        row->addWidget(figures_.emplace_back(new FigureColumn(QString("figure %1").arg(index + 1))), 1);
    }
    caption_->setObjectName("lessonCaption");
    caption_->setFont(scaledFont(1.1));
    caption_->setAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    caption_->fitInto(2);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(16, 8, 16, 2);
    column->setSpacing(0);
    column->addLayout(row);
    column->addWidget(caption_);
    connect(workspace.lesson.get(), &LessonSession::pageEntered, this, &LessonHeadline::refresh);
    connect(workspace.lesson.get(), &LessonSession::changed, this, &LessonHeadline::refresh);
}

void LessonHeadline::refresh() {
    const LessonSession& session = *workspace_.lesson;
    if (!session.lesson()) {
        return;
    }
    const PagePicture& picture = session.picture();
    for (std::size_t index = 0; index < figures_.size(); ++index) {
        figures_[index]->setHidden(index >= picture.figures.size());
        figures_[index]->setEnabled(session.isPictureCurrent());
        if (index < picture.figures.size()) {
            const PagePicture::Figure& figure = picture.figures[index];
            figures_[index]->present(toQString(figure.label), figure.value,
                                     figure.before.empty() ? "" : "was " + figure.before);
        }
    }
    caption_->setText(toQString(picture.caption));
}

} // namespace stallscope::ui
