#include "files/folder_lock.hpp"

#include <thread>

namespace shardgp {

FolderLock::FolderLock(const Path& folder, const Notify& warn) {
  const Path lock = folder / file_name;
  for (Path path = lock; !path.empty() && !is_there(path); path = path.parent_path()) {
    if (std::error_code ignored; path == path.parent_path() || is_symlink(path, ignored)) break;
    created_.push_back(path);
  }
  // Retry for a while, because the remaining ranks of a killed job take a second or two to exit.
  for (int tries = 0; tries < 100; ++tries) {
    create_folder(folder);
    file_ = File::for_appending(lock);
    const auto taken = file_->try_lock();
    if (!taken)
      warn(fmt::format("{} cannot be locked, so nothing keeps a second job out of it",
                       folder.string()));
    if (!taken || (*taken && !file_->was_removed())) {
      File::scratch(folder);  // this throws if the folder cannot be written to
      return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
  }
  fail(Fault::write,
       "{} is locked by another job that is still running; wait for it, or choose another --out",
       folder.string());
}

FolderLock::~FolderLock() {
  std::error_code ignored;
  for (const Path& path : created_) std::filesystem::remove(path, ignored);
}

}  // namespace shardgp
