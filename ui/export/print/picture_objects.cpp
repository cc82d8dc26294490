#include "ui/export/print/picture_objects.h"

#include <QPainter>

namespace stallscope::ui {

QTextCharFormat PictureObjects::add(Picture picture) {
    QTextCharFormat format;
    format.setObjectType(objectType);
    format.setProperty(QTextFormat::UserProperty, static_cast<int>(pictures_.size()));
    pictures_.push_back(std::move(picture));
    return format;
}

QSizeF PictureObjects::intrinsicSize(QTextDocument* /*document*/, int /*position*/,
                                     const QTextFormat& format) {
    return pictureIn(format).size;
}

void PictureObjects::drawObject(QPainter* painter, const QRectF& place, QTextDocument* /*document*/,
                                int /*position*/, const QTextFormat& format) {
    // Qt draws the objects of a whole paragraph, even those on another page.
    if (painter->clipBoundingRect().contains(place.center())) {
        painter->save();
        painter->translate(place.topLeft());
        pictureIn(format).paint(*painter);
        painter->restore();
    }
}

} // namespace stallscope::ui
