//===- Counters.cpp - The counters of -stats ------------------------------===//
//
// A release build of LLVM prints "Statistics are disabled" as soon as any
// counter registers, so there we print the table ourselves. A build that has
// statistics gets our counters, so that there is one table.
//
//===----------------------------------------------------------------------===//

#include "Loader/Loader.h"
#include "Runtime/Runtime.h"
#include "Support/System.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <deque>

using namespace llvm;

namespace jitsight {
namespace {

/// Visits the key and the description of each figure that -stats shows.
template <typename Fn> void forEachCounter(Fn Visit) {
  auto VisitAll = [&](const auto &Fields) {
    for (const auto &C : Fields)
      if (C.Description)
        Visit(C.Key, C.Description);
  };
  VisitAll(Counters);
  VisitAll(MeasuredCounters);
}

uint64_t valueOf(StringRef Key) { return runtime::getFigure(Key).value_or(0); }

class PrintedCounters final : public Output {
public:
  Error finish() override {
    size_t Width = 0;
    forEachCounter([&](StringRef Key, StringRef) {
      Width = std::max(Width, utostr(valueOf(Key)).size());
    });
    std::string Text = "\n", Rule = "===" + std::string(73, '-') + "===\n";
    raw_string_ostream OS(Text);
    OS << Rule;
    OS.indent(26) << "... Statistics Collected ...\n" << Rule << '\n';
    forEachCounter([&](StringRef Key, StringRef Description) {
      OS << right_justify(utostr(valueOf(Key)), Width) << " jitsight - "
         << Description << '\n';
    });
    OS << '\n';
    writeToStderr(Text);
    return Error::success();
  }
};

class RegisteredCounters final : public Output {
public:
  RegisteredCounters() {
    forEachCounter([&](const char *Key, const char *Description) {
      Registered.emplace_back("jitsight", Key, Description);
    });
  }

  Error add(Commit &) override {
    for (TrackingStatistic &Statistic : Registered)
      Statistic = valueOf(Statistic.getName());
    return Error::success();
  }

  /// LLVM prints and drops its counters in llvm_shutdown(), which a program
  /// that calls exit() or crashes never reaches.
  Error finish() override {
    if (GetStatistics().empty())
      return Error::success();
    std::string Text;
    raw_string_ostream OS(Text);
    PrintStatistics(OS);
    writeToStderr(Text);
    return Error::success();
  }

private:
  std::deque<TrackingStatistic> Registered;
};

} // namespace

void printCounters() {
  runtime::addOutput(&Counters, std::make_unique<PrintedCounters>());
}

void startCounters() {
  // The checks are on by default exactly when assertions, and so statistics,
  // are.
  constexpr bool HasStatistics =
      LLVM_FORCE_ENABLE_STATS + LLVM_ENABLE_ABI_BREAKING_CHECKS;
  if (HasStatistics)
    runtime::addOutput(&Counters, std::make_unique<RegisteredCounters>());
  else
    printCounters();
}

} // namespace jitsight
