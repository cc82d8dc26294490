#pragma once

#include "core/base/units.h"
#include "ui/widgets/result_page.h"

#include <optional>

class QGridLayout;

namespace stallscope::ui {

class DragSlider;
class Lanes;
class TextLabel;

/// The same slow event in training, where it holds every GPU, and in inference, where it holds a few
/// requests.
class SlowEventPage : public ResultPage {
public:
    explicit SlowEventPage(Workspace& workspace);

protected:
    void refresh() override;

private:
    struct Side {
        TextLabel* title = nullptr;
        TextLabel* verdict = nullptr;
        Lanes* lanes = nullptr;
    };

    static Side addSide(QGridLayout& grid, int column, const QString& name);

    /// Unset while it follows the scenario.
    std::optional<Seconds> delay_;
    TextLabel* delayLabel_;
    DragSlider* slider_;
    Side training_;
    Side inference_;
};

} // namespace stallscope::ui
