//===- jitsight/JITSight.h - Make JIT'd code visible ------------*- C++ -*-===//
//
// The whole C++ API. This header has the parts that name ORC's types.
//
// There is one registry per process, shared by every JIT. All functions may be
// called from any thread.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_JITSIGHT_H
#define JITSIGHT_JITSIGHT_H

#include "jitsight/Code.h"
#include "jitsight/Options.h"
#include "jitsight/Query.h"
#include "jitsight/Version.h"

#include "llvm/ExecutionEngine/JITEventListener.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"

#include <memory>

namespace llvm::orc {
class LLJIT;
class LLLazyJIT;
} // namespace llvm::orc

namespace jitsight {

/// Records all that \p J links from now on. Call it before other threads use
/// the JIT. Attaching twice is harmless.
///
/// Fails only if the JIT's linker is neither JITLink nor RuntimeDyld. Trouble
/// with an output is never an error: it is one warning, and that output stops.
JITSIGHT_API llvm::Error attach(llvm::orc::LLJIT &J);

/// Also records the stubs, trampolines and resolver that lazy calls go through.
JITSIGHT_API llvm::Error attach(llvm::orc::LLLazyJIT &J);

/// The same for a hand-built stack. \p Layer is an ObjectLinkingLayer or an
/// RTDyldObjectLinkingLayer. On the latter, call setNotifyLoaded() first: this
/// keeps that callback, but a later one would replace JITSight's.
///
/// Of the code that lazy calls go through, this finds only the stubs that lazy
/// bodies call.
JITSIGHT_API llvm::Error attach(llvm::orc::ObjectLayer &Layer);

/// Returns a plugin to add to one ObjectLinkingLayer.
JITSIGHT_API std::shared_ptr<llvm::orc::ObjectLinkingLayer::Plugin>
createPlugin();

/// Returns the listener for MCJIT and RuntimeDyld, which is never destroyed.
/// With ORC prefer attach(), since LLVM tells a listener less:
///
/// - It learns of no trackers or JITDylibs, and so of no tiers or labels.
/// - ORC calls it when another thread may already run the code, so the first
///   samples can lack a name.
/// - MCJIT calls it before relocation. The jitdump's bytes are corrected when
///   the engine is destroyed or the process exits, but not after a crash. Sinks
///   see the bytes before relocation, and stubs are not found.
/// - It takes any readable address for this process's. Do not give it to a
///   RuntimeDyld with a remote target.
JITSIGHT_API llvm::JITEventListener &getListener();

/// Names the tier of the code that is linked under \p RT from now on. An empty
/// name takes it away. Linked code keeps its tier, also under another tracker.
///
/// Code is linked at its first lookup, so keep \p RT until then: the default
/// tracker takes over what is left, without the tier. The JIT must be attached,
/// or a later tracker at the same address would get the tier.
///
/// Versions from a ReOptimizeLayer get "v0", "v1" and so on by themselves, or
/// "O2.v1" under the tier "O2".
JITSIGHT_API void setTier(llvm::orc::ResourceTracker &RT, llvm::StringRef Tier);

/// Names the tier of code in \p JD whose tracker has none, such as the bodies
/// that LLLazyJIT links under a tracker of its own. To learn when \p JD ends,
/// this adds a definition generator that defines nothing.
JITSIGHT_API void setTier(llvm::orc::JITDylib &JD, llvm::StringRef Tier);

/// Says where the code that is linked under \p RT from now on came from, such
/// as the text of a query. The rules of setTier() apply.
JITSIGHT_API void setLabel(llvm::orc::ResourceTracker &RT,
                           llvm::StringRef Label);

/// Describes the function \p Name in \p JD, in this process or a remote
/// executor. Like any lookup, this compiles and links it if need be.
///
/// \p Name may also be a readable name or a local function that is linked, and
/// then the newest match wins. An alias gives the function at its address, and
/// data is an error. For a lazy function the answer is its newest body, and an
/// error until it has one; ask by its own name, as an alias has its own stub.
JITSIGHT_API llvm::Expected<FunctionInfo>
describeSymbol(llvm::orc::JITDylib &JD, llvm::StringRef Name);

} // namespace jitsight

#endif // JITSIGHT_JITSIGHT_H
