//===- Session.h - What an ORC session says about a link --------*- C++ -*-===//

#ifndef JITSIGHT_LIB_CAPTURE_SESSION_H
#define JITSIGHT_LIB_CAPTURE_SESSION_H

namespace llvm::jitlink {
class JITLinkContext;
class LinkGraph;
} // namespace llvm::jitlink

namespace llvm::orc {
class CompileOnDemandLayer;
class ExecutionSession;
class JITDylib;
class MaterializationResponsibility;
class ObjectLinkingLayer;
class RTDyldObjectLinkingLayer;
} // namespace llvm::orc

namespace jitsight {

class LoadedObject;

/// The JITDylib that the host knows: lazy compilation links the bodies of
/// "main" into "main.impl".
llvm::orc::JITDylib &hostJITDylib(llvm::orc::JITDylib &JD);

/// Whether the code runs in another process, at the end of a SimpleRemoteEPC.
bool hasRemoteExecutor(llvm::orc::ExecutionSession &ES);

/// Gives \p Loaded its JITDylib and its labels.
void noteOrigin(llvm::orc::MaterializationResponsibility &MR,
                LoadedObject &Loaded);

/// These do nothing if the layer is attached already.
void attachToLayer(llvm::orc::CompileOnDemandLayer &Layer);
void attachToLayer(llvm::orc::ObjectLinkingLayer &Layer);
void attachToLayer(llvm::orc::RTDyldObjectLinkingLayer &Layer);

/// Observes a link that is about to configure its passes, and attaches to its
/// layer. Returns false if \p Context is not laid out as expected.
bool adoptLink(llvm::jitlink::JITLinkContext &Context,
               llvm::jitlink::LinkGraph &G,
               llvm::orc::MaterializationResponsibility &MR);

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_SESSION_H
