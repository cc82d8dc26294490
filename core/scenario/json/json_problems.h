#pragma once

#include <functional>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace stallscope {

struct LineProblem {
    std::size_t line = 0;
    std::string text;
};

/// Gathers all that is wrong with a JSON file, each with its line, so that one reading reports it all.
class JsonProblems {
public:
    /// `root` is what `parseLenientJson` made of the bytes, and must outlive this.
    JsonProblems(std::string_view bytes, const nlohmann::json& root);

    /// For a member of an object, the line of its key.
    std::size_t lineOf(const nlohmann::json& value) const;
    /// Runs `action` on a value, and notes any InputError under `place`. False if there was one.
    bool attempt(const nlohmann::json& value, const std::string& place, const std::function<void()>& action);
    void add(const nlohmann::json& value, const std::string& problem);

    std::size_t count() const { return count_; }
    /// The first hundred, in order of line.
    std::vector<LineProblem> sorted() const;

private:
    std::map<const nlohmann::json*, std::size_t> lines_;
    /// Those of the attempts under way, outermost first.
    std::vector<std::string> places_;
    std::vector<LineProblem> problems_;
    std::size_t count_ = 0;
};

} // namespace stallscope
