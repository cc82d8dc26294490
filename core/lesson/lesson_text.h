#pragma once

#include "core/lesson/expression.h"

#include <optional>

namespace stallscope {

enum class Markup { Plain, Markdown };

/// Words with figures in braces: "The mean step takes {step_mean}."
class LessonText {
public:
    LessonText() = default;
    /// Throws InputError.
    explicit LessonText(std::string_view source, Markup markup = Markup::Plain);

    bool empty() const { return blanks_.empty() && end_.empty(); }
    std::vector<std::string> names() const;
    /// Throws InputError for a figure that has no value.
    std::string filledIn(const Lookup& lookup) const;
    /// With "…" for each figure.
    std::string outline() const;

private:
    struct Blank {
        std::string before;
        Expression figure;
        std::optional<ReadingUnit> form;
    };

    std::vector<Blank> blanks_;
    std::string end_;
    Markup markup_ = Markup::Plain;
};

/// The files that a Markdown text shows as images.
std::vector<std::string> imagesIn(std::string_view markdown);

} // namespace stallscope
