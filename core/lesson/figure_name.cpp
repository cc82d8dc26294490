#include "core/lesson/figure_name.h"

#include "core/base/input_error.h"
#include "core/base/text.h"

#include <charconv>

namespace stallscope {
namespace {

const Scenario* scenarioCalled(const std::string& name, const LessonPage& page) {
    if (name == "start" || name == "solved") {
        return name == "start" ? &page.start : &page.solved;
    }
    const auto found = page.cases.find(name);
    return found == page.cases.end() ? nullptr : &found->second;
}

/// Takes a leading "jobs.1." off the name.
std::size_t takeJob(std::string_view& name) {
    const std::vector<std::string_view> parts = split(name, '.');
    std::size_t job = 0;
    if (parts.size() == 3 && parts[0] == "jobs" &&
        std::from_chars(parts[1].data(), parts[1].data() + parts[1].size(), job).ec == std::errc()) {
        name = parts[2];
    }
    return job;
}

} // namespace

FigureName::FigureName(std::string_view name, const LessonPage& page) {
    if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
        scenario = scenarioCalled(std::string(name.substr(0, dot)), page);
        name.remove_prefix(scenario ? dot + 1 : 0);
    }
    std::string_view last = name;
    job = takeJob(last);
    const auto distance = [&](const LessonFigure& known) { return editDistance(known.name, last); };
    const LessonFigure& nearest = *std::ranges::min_element(lessonFigures(), {}, distance);
    if (nearest.name == last) {
        figure = &nearest;
        return;
    }
    try {
        setting = findSetting(name);
    } catch (const InputError&) {
        if (last.find('.') != std::string_view::npos) {
            throw;
        }
        throw InputError(std::string(name),
                         "there is no such figure or setting; the nearest figure is " + nearest.name);
    }
}

bool canNameCase(std::string_view name) {
    const bool isSection = std::ranges::any_of(parameters(), [&](const Parameter& parameter) {
        return parameter.key.starts_with(std::string(name) + ".");
    });
    const auto isLetter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    const auto fits = [&](char letter) {
        return isLetter(letter) || letter == '_' || (letter >= '0' && letter <= '9');
    };
    return !name.empty() && isLetter(name.front()) && std::ranges::all_of(name, fits) && !isSection &&
           name != "start" && name != "solved";
}

} // namespace stallscope
