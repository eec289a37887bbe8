#include "record/listing.hpp"

#include "compile/symbol_name.hpp"

namespace warpsweep {

KernelListing list_kernels(const Strings& command) {
  KernelListing listing;
  std::map<std::string, KernelTotal> by_symbol;
  std::mutex mutex;
  Application application(command);
  listing.ending = application.run(AgentTask::time_kernels, [&](AgentLink& link) {
    while (const std::optional<AgentReport> report = link.next_report()) {
      const auto& [times, lost] = std::get<KernelTimes>(*report);
      const std::scoped_lock lock(mutex);
      listing.lost += lost;
      for (const auto& [symbol, time] : times) {
        by_symbol[symbol].launches += time.launches;
        by_symbol[symbol].nanoseconds += time.nanoseconds;
      }
    }
  });
  application.require_service(listing.ending);
  if (by_symbol.empty())
    throw InputError("{} {}, and no kernel of it has run to its end", quote(command[0]),
                     listing.ending.text());

  // Overloads need their signatures, and kernels in anonymous namespaces may even need their symbols.
  const auto names = each_of(by_symbol, [](const auto& each) { return SymbolName(each.first); });
  std::map<std::string, std::size_t> uses;
  for (const SymbolName& each : names) {
    for (const std::string& text : std::set{each.name, each.signature()}) ++uses[text];
  }
  for (const SymbolName& each : names) {
    listing.kernels.push_back({uses[each.name] == 1          ? each.name
                               : uses[each.signature()] == 1 ? each.signature()
                                                             : each.symbol,
                               by_symbol[each.symbol]});
  }
  std::ranges::stable_sort(listing.kernels, std::greater(),
                           [](const auto& each) { return each.time.nanoseconds; });
  return listing;
}

}  // namespace warpsweep
