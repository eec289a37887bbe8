#include "record/recorder.hpp"

#include <unistd.h>

#include "record/capture.hpp"
#include "record/choice.hpp"
#include "record/rewrites.hpp"
#include "sweep/source_text.hpp"

namespace warpsweep {
namespace {

// The folder that -o names. A recording is made in a private folder below it, and take() then moves the files
// up. The folders that this has created are removed again if they are still empty.
class OutputFolder : Immovable {
 public:
  explicit OutputFolder(fs::path path) : path_(std::move(path)) {
    for (fs::path each = fs::absolute(path_); !fs::exists(each); each = each.parent_path())
      made_.push_back(each);
    if (made_.empty() && !(fs::is_directory(path_) && fs::is_empty(path_)))
      throw InputError("{} has files already, and is left alone; name another folder with -o",
                       path_.string());
    make_folders(path_);
    if (!made_.empty()) fs::permissions(path_, fs::perms::owner_all);
  }
  ~OutputFolder() {
    for (const fs::path& each : made_) rmdir(each.c_str());
  }

  const fs::path& path() const { return path_; }

  // Returns their bytes.
  std::uint64_t take(const fs::path& from, const Strings& files) const {
    std::uint64_t bytes = 0;
    for (const std::string& name : files) {
      OutputFile(from / name, OutputFile::Mode::append).sync();
      fs::permissions(from / name, fs::perms::owner_read | fs::perms::owner_write);
      bytes += fs::file_size(from / name);
    }
    for (const std::string& name : files) fs::rename(from / name, path_ / name);
    return bytes;
  }

 private:
  fs::path path_;
  std::vector<fs::path> made_;  // It, and those above it that were missing.
};

// The cubins of one process that have a kernel which may be the wanted one.
class KeptCubins {
 public:
  void add(LoadedCubin loaded, LaunchChoice& choice) {
    NameSet symbols;
    try {
      for (const GivenCubin cubin(loaded.image, ""); const GivenCubin::Kernel& kernel : cubin.kernels) {
        if (choice.consider(kernel)) symbols.insert(kernel.symbol);
      }
    } catch (const InputError&) {
      return;  // That matters only if it has the wanted kernel, and image_of() says so then.
    }
    if (!symbols.empty()) kept_.push_back({std::move(loaded), std::move(symbols)});
  }

  // Where the agent cannot tell the cubin, it is the latest that has this symbol.
  std::string_view image_of(const std::string& symbol, std::optional<std::uint32_t> id) const {
    const Kept* found = nullptr;
    for (const Kept& each : kept_) {
      if (each.symbols.contains(symbol) && (found == nullptr || found->cubin.id != id)) found = &each;
    }
    if (found == nullptr)
      throw MachineError("the driver has shown no readable cubin of {}",
                         printable(SymbolName(symbol).name, 200));
    return found->cubin.image;
  }

 private:
  struct Kept {
    LoadedCubin cubin;
    NameSet symbols;
  };

  std::vector<Kept> kept_;
};

// The launch that has been taken: its recording, or why there is none.
struct Taken {
  std::unique_ptr<TemporaryFolder> folder;
  std::optional<RecordedLaunch> recording;
  std::exception_ptr refusal;
};

class Taker {
 public:
  Taker(const RecordRequest& request, const Notice& notice)
      : request_(&request),
        notice_(&notice),
        source_(request.source.empty() ? "" : with_own_headers(request.source)),
        application_(request.command),
        choice_(request.kernel, request.launch) {}

  // Runs the application. `ending` is left empty if this has ended it.
  Taken run(const fs::path& folder, std::optional<ProcessExit>& ending) {
    const ProcessExit exit =
        application_.run(AgentTask::watch_launches, [&](AgentLink& link) { serve(link, folder); });
    if (!request_->stops || (!taken_.recording && !taken_.refusal)) ending = exit;
    if (ending && !ending->succeeded()) (*notice_)("the application {}", ending->text());
    if (!taken_.recording && !taken_.refusal) application_.require_service(exit);
    choice_.require_one();
    if (taken_.refusal) std::rethrow_exception(taken_.refusal);
    if (!taken_.recording) throw MachineError("the application has ended while its launch was being saved");
    return std::move(taken_);
  }

 private:
  void serve(AgentLink& link, const fs::path& folder) {
    KeptCubins cubins;
    std::map<std::string, std::size_t> launches;
    std::string symbol;
    while (std::optional<AgentReport> report = link.next_report()) {
      if (auto* cubin = std::get_if<LoadedCubin>(&*report)) cubins.add(std::move(*cubin), choice_);
      if (const auto* launch = std::get_if<LaunchAhead>(&*report)) {
        symbol = launch->symbol;
        link.answer(choice_.interest_in(*launch, launches));
      }
      if (const auto* held = std::get_if<HeldLaunch>(&*report)) take(symbol, cubins, *held, link, folder);
    }
  }

  // A refusal waits for the application's end, since a better match may yet take this launch's place.
  void take(const std::string& symbol, const KeptCubins& cubins, const HeldLaunch& held,
            const AgentLink& link, const fs::path& folder) {
    const std::string name = printable(SymbolName(symbol).name, 200);
    Taken taken;
    try {
      taken.folder = std::make_unique<TemporaryFolder>(folder);
      taken.recording = capture_launch(
          {taken.folder->path(), symbol, cubins.image_of(symbol, held.cubin), &source_, request_->max_bytes},
          held, link);
    } catch (const Error&) {
      taken.folder.reset();  // The application may need the disk.
      taken.refusal = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    if (!request_->stops)
      (*notice_)("launch {} of {} {}; the application runs on to its end", request_->launch, name,
                 taken.recording ? "is saved" : "cannot be recorded");
    if (choice_.is_taken(symbol)) taken_ = std::move(taken);
    link.release(request_->stops);
    if (request_->stops) application_.ask_to_end();
  }

  const RecordRequest* request_;
  const Notice* notice_;
  SourceFacts source_;
  Application application_;
  LaunchChoice choice_;
  std::mutex mutex_;
  Taken taken_;
};

}  // namespace

Recorded record_launch(const RecordRequest& request, const Replayer& replayer, const Notice& notice) {
  const OutputFolder output(request.output);
  Taker taker(request, notice);
  Recorded result{output.path() / recorded_sweep};
  Taken taken = taker.run(output.path(), result.ending);
  RecordedLaunch& recording = *taken.recording;

  find_rewritten_buffers(recording, replayer, notice);
  recording.require_output();
  SweepForm form{fmt::format("launch {} in {}", request.launch, request.command[0])};
  result.replayed = settle_form(recording, form, replayer, request.max_bytes);
  if (!request.source.empty()) form.source = fs::proximate(request.source, output.path());
  if (!request.commands.empty()) form.commands = fs::proximate(request.commands, output.path());
  WrittenSweep written = write_sweep(recording, form);
  result.bytes = output.take(recording.folder, written.files);
  result.doubts = std::move(written.doubts);
  result.remarks = std::move(written.remarks);
  return result;
}

}  // namespace warpsweep
