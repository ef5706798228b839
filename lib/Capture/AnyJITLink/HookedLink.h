//===- HookedLink.h - The plugin's way into any JITLink ---------*- C++ -*-===//
//
// What the hooks on a JITLinkContext's virtual methods do. Before the link, the
// blocks that are the object's sections are noted. When the memory is final,
// and before the code can run, each is asked for its address.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_ANYJITLINK_HOOKEDLINK_H
#define JITSIGHT_LIB_CAPTURE_ANYJITLINK_HOOKEDLINK_H

#include "Capture/AnyJITLink/Layout.h"

namespace jitsight {

/// Why a link is not recorded, or not all of it.
enum class LinkFault {
  None,
  UnknownLayout,
  /// A sandbox leaves no safe way to check the layout.
  CannotProbe,
  /// The graph has code, and was made from no ELF object.
  NoObject,
  /// What is at the code's address is not the code, or not in this process.
  CodeDiffers,
};

/// Lets a module that is built for this LLVM observe the link, and all later
/// ones of its layer. Returns false if the context is not as it expects.
using AdoptFunction = bool(void *Context, void *Graph, void *Responsibility);

/// \p Arguments are the registers with which modifyPassConfig() was called.
/// \p Adopt may be null.
LinkFault beforeHookedLink(HookedJITLink &JITLink, const uint64_t *Arguments,
                           AdoptFunction *Adopt);
/// These two take any value for \p Context.
LinkFault afterHookedLink(HookedJITLink &JITLink, const void *Context);
void forgetHookedLink(HookedJITLink &JITLink, const void *Context);

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_ANYJITLINK_HOOKEDLINK_H
