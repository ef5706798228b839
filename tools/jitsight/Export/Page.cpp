//===- Page.cpp - A profile as one HTML page ------------------------------===//

#include "Export/Exporters.h"
#include "Export/PageData.h"

using namespace llvm;

namespace jitsight::tool {

// The build joins the files of page/ into one string literal.
static constexpr StringLiteral Page =
#include "Page.inc"
    ;

static void printPage(ArrayRef<const Profile *> Runs, raw_ostream &OS) {
  std::string Data;
  raw_string_ostream DataOS(Data);
  writePageData(Runs, DataOS);

  auto [Before, After] = Page.split("{{profile}}");
  OS << Before;
  // Only "<" can end the script element that holds the data, and JSON has it
  // only inside strings.
  for (char C : Data) {
    if (C == '<')
      OS << "\\u003c";
    else
      OS << C;
  }
  OS << After;
}

constexpr Exporter PageExporter = {
    "html", "Write a self-contained page; - is standard output", "report.html",
    printPage, /*CanCompare=*/true};

} // namespace jitsight::tool
