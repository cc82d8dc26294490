#pragma once

#include "ui/plot/picture.h"

#include <QTextObjectInterface>

namespace stallscope::ui {

/// Lets a text hold pictures that stay vectors, which an image would not.
class PictureObjects : public QObject, public QTextObjectInterface {
    Q_OBJECT
    Q_INTERFACES(QTextObjectInterface)

public:
    static constexpr int objectType = QTextFormat::UserObject;

    /// The format of the character that stands for it.
    QTextCharFormat add(Picture picture);

    QSizeF intrinsicSize(QTextDocument* document, int position, const QTextFormat& format) override;
    void drawObject(QPainter* painter, const QRectF& place, QTextDocument* document, int position,
                    const QTextFormat& format) override;

private:
    const Picture& pictureIn(const QTextFormat& format) const {
        return pictures_.at(format.intProperty(QTextFormat::UserProperty));
    }

    std::vector<Picture> pictures_;
};

} // namespace stallscope::ui
