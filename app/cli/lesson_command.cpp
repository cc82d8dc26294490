#include "app/cli/commands.h"
#include "app/cli/table.h"
#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/lesson/lesson_json.h"
#include "core/lesson/rehearsal.h"

#include <iostream>

namespace stallscope::cli {
namespace {

void printParagraphs(const std::string& lead, const std::string& text) {
    for (const std::string_view line : split(text, '\n')) {
        if (!line.empty()) {
            std::cout << lead << printable(std::string(line)) << "\n";
        }
    }
}

void printRehearsal(const Rehearsal& step) {
    printParagraphs("  ", step.opening.text);
    printParagraphs("  Predict: ", step.opening.question);
    for (std::size_t option = 0; option < step.opening.options.size(); ++option) {
        printParagraphs(option == step.rightOption ? "    [x] " : "    [ ] ", step.opening.options[option]);
    }
    printParagraphs("  Try: ", step.opening.task);
    printParagraphs("  ", step.explanation);
}

/// True when no step has a problem.
bool printLesson(const std::string& file, PuzzleNumber number) {
    const Lesson played = loadLesson(file);
    printParagraphs("# ", played.title);
    LessonLab lab;
    bool isSound = true;
    std::size_t claims = 0;
    for (std::size_t index = 0; index < played.steps.size(); ++index) {
        const Rehearsal step = rehearseStep(played, index, number, lab);
        std::cout << "\n" << index + 1 << ". " << printable(played.steps[index].title) << "\n";
        printRehearsal(step);
        for (const std::string& problem : step.problems) {
            std::cerr << printable(file) << ": step " << index + 1 << ": " << printable(problem) << "\n";
        }
        isSound = isSound && step.problems.empty();
        claims += played.steps[index].claims.size();
    }
    std::cout << "\n"
              << (isSound
                      ? "All is well: " + formatCount(static_cast<double>(claims), "claim") + " checked.\n\n"
                      : "");
    return isSound;
}

} // namespace

ExitStatus lesson(const LessonOptions& options) {
    if (options.listsFigures) {
        Table table;
        for (const LessonFigure& figure : lessonFigures()) {
            table.add({figure.name, figure.meaning});
        }
        std::cout << table.text();
        return ExitStatus::Done;
    }
    if (options.files.empty()) {
        throw InputError("lesson", "name a lesson's file, or give --figures");
    }
    bool isSound = true;
    for (const std::string& file : options.files) {
        isSound = printLesson(file, options.puzzle) && isSound;
    }
    return isSound ? ExitStatus::Done : ExitStatus::BadInput;
}

} // namespace stallscope::cli
