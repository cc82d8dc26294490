#include "ui/tabs/compare/compare_page.h"

#include "ui/tabs/compare/bill_view.h"
#include "ui/tabs/compare/pair_view.h"
#include "ui/tabs/compare/search_view.h"
#include "ui/tabs/compare/shortlist_view.h"

namespace stallscope::ui {

ComparePage::ComparePage(Workspace& workspace) : ViewSwitcher(workspace) {
    addView(View::Compare, new PairView(workspace), tr("A and B"), tr("This scenario against a pinned one"));
    addView(View::Shortlist, new ShortlistView(workspace), tr("Shortlist"),
            tr("Up to six designs in one table"));
    addView(View::Search, new SearchView(workspace), tr("Search"),
            tr("The cheapest network that does the job"));
    addView(View::Bill, new BillView(workspace), tr("Bill"), tr("The network's parts, cost and power"));
}

} // namespace stallscope::ui
