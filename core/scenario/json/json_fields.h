#pragma once

#include "core/base/input_error.h"
#include "core/scenario/json/json_problems.h"

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <map>
#include <set>
#include <vector>

namespace stallscope {

/// The members of a JSON object, in any letter case. Each InputError starts with the member's key.
class JsonFields {
public:
    using Reader = std::function<void(const nlohmann::json&)>;

    /// Throws for anything but an object with some of these keys. `json` must outlive it. With
    /// `problems`, what is wrong with a member is noted there instead, and the reading goes on.
    JsonFields(const nlohmann::json& json, std::initializer_list<std::string_view> keys,
               JsonProblems* problems = nullptr);

    bool has(std::string_view key) const { return members_.contains(key); }
    void require(std::string_view key, const std::string& why = {}) const;
    /// Both do nothing where the member is absent or null. Errors count a list's elements from 1.
    void read(std::string_view key, const Reader& reader) const;
    void readEach(std::string_view key, std::size_t most, const Reader& reader) const;
    /// Empty where the member is absent.
    std::string text(std::string_view key) const;

private:
    void refuse(const nlohmann::json& value, const std::string& problem) const;
    void attempt(const nlohmann::json& value, const std::string& place, const Reader& reader) const;

    const nlohmann::json& json_;
    JsonProblems* problems_;
    std::set<std::string_view> mistyped_;
    std::map<std::string_view, const nlohmann::json*> members_;
};

/// Both throw InputError for anything else.
std::string textIn(const nlohmann::json& json);
std::vector<std::string> textsIn(const nlohmann::json& json);

} // namespace stallscope
