//===- InputCode.h - The code in what a user names --------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_INPUTCODE_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_INPUTCODE_H

#include "Code/CodeIndex.h"

#include "Object/ELFObject.h"

namespace jitsight::tool {

/// The folders of the processes in \p Path, which is a recording, a process's
/// own folder or the folder of several. Empty for anything else.
std::vector<std::string> findProcessFolders(llvm::StringRef Path);

/// Whichever file of a process is named, those beside it are read too, since
/// they say what its functions are and what they call.
class InputCode {
public:
  using Function = CodeIndex::Function;

  /// \p Buffer is a jitdump, an image or a relocatable object.
  explicit InputCode(std::unique_ptr<llvm::MemoryBuffer> Buffer);
  /// \p Folder is one of findProcessFolders().
  explicit InputCode(llvm::StringRef Folder);

  /// The first file that was cut off or broken. What came before was read.
  llvm::Error takeDamage();

  llvm::StringRef path() const { return Path; }
  const CodeIndex &index() const { return Index; }
  /// Those in the file or folder itself, in the order in which they were
  /// linked.
  llvm::ArrayRef<const Function *> functions() const { return Functions; }
  /// Null unless it is a relocatable object, which need have no function.
  const CodeIndex::Object *unlinkedObject() const { return Unlinked; }

  /// Empty if no file has them. Valid until another function is asked about.
  llvm::StringRef bytesOf(const Function &F);

  /// The symbol that a linker has yet to put into these bytes, if any.
  std::optional<llvm::StringRef> relocationIn(uint64_t Address, uint64_t Size);

private:
  llvm::Error readIndex();
  void addObject(std::unique_ptr<llvm::MemoryBuffer> Buffer);
  void listAllFunctions();
  void keepDamage(llvm::Error E);

  std::string Path, Damage;
  CodeIndex Index;
  std::vector<const Function *> Functions;

  const CodeIndex::Object *Unlinked = nullptr;
  std::optional<ELFObject> Relocatable;
  std::optional<std::map<uint64_t, llvm::StringRef>> Relocations;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_INPUTCODE_H
