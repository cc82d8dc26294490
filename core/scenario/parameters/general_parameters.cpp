#include "core/scenario/parameters/accessors.h"
#include "core/scenario/parameters/parameter_tables.h"

namespace stallscope {

std::vector<Parameter> generalParameters() {
    using accessors::member;
    return {
        {.key = "name",
         .inCodes = {32, ""},
         .label = "Name",
         .help = "A title for the scenario.",
         .kind = ValueKind::Text,
         .access = member(&Scenario::name)},
        {.key = "description",
         .inCodes = {33, ""},
         .label = "Description",
         .help = "What the scenario shows, in a sentence or two.",
         .kind = ValueKind::Text,
         .access = member(&Scenario::description)},
        {.key = "seed",
         .inCodes = {14, "1"},
         .label = "Seed",
         .help = "The same seed gives the same numbers. The fabric shows the first run, so another seed "
                 "shows different hash results.",
         .kind = ValueKind::Count,
         .allowed = {0, 1e15},
         .access = member(&Scenario::seed)},
        {.key = "runs",
         .inCodes = {15, "1000"},
         .label = "Runs",
         .help =
             "A run is one whole execution of all jobs, with its own hashes and placement. Four times as "
             "many runs halve the confidence intervals. Use 100 for a first look and 1,000 for a usable p99.",
         .kind = ValueKind::Count,
         .allowed = {1, 200000},
         .slider = {10, 20000},
         .scale = Scale::Logarithmic,
         .access = member(&Scenario::runs)},
        {.key = "gpu_hour_price",
         .inCodes = {34, "2"},
         .label = "Price of a GPU-hour",
         .help =
             "Converts lost GPU-hours to money, and with the network's bill gives the cost per token. The "
             "default is a round figure, so enter your own. You can use any currency, but it is shown as $.",
         .section = Section::Prices,
         .unit = "$",
         .allowed = {0, 1e6},
         .slider = {0.5, 20},
         .scale = Scale::Logarithmic,
         .access = member(&Scenario::gpuHourPrice)},
    };
}

} // namespace stallscope
