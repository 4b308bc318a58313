#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <event2/thread.h>
#include <openssl/crypto.h>
#include <sys/random.h>

#include <algorithm>
#include <csignal>
#include <system_error>

#include "base/text.hpp"
#include "cli/serve/browser.hpp"
#include "cli/serve/jobs.hpp"
#include "cli/serve/serve.hpp"

namespace isoflop::cli {
namespace {

constexpr std::size_t most_request_bytes = 32 << 10;
constexpr std::size_t most_jobs = 128;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string random_token() {
  std::array<unsigned char, 16> bytes{};
  if (getrandom(bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw std::system_error(errno, std::generic_category(), "cannot draw a token");
  return formatted("{:02x}", fmt::join(bytes, ""));
}

/// At any port, as a tunnel may change that. Another name would be a web page's, pointed at this machine.
bool is_loopback(const char* header) {
  std::string host = lowercase(header != nullptr ? header : "");
  if (const std::size_t colon = host.find_last_not_of("0123456789");
      colon != std::string::npos && host[colon] == ':')
    host.erase(colon);
  return host == "127.0.0.1" || host == "localhost" || host == "[::1]";
}

/// Nothing if it is malformed.
std::optional<Settings> query_of(const evhttp_uri* address) {
  const char* text = evhttp_uri_get_query(address);
  evkeyvalq pairs{};
  if (evhttp_parse_query_str(text != nullptr ? text : "", &pairs) != 0) return std::nullopt;
  Settings query;
  for (const evkeyval* pair = pairs.tqh_first; pair != nullptr; pair = pair->next.tqe_next)
    query[pair->key] = pair->value;
  evhttp_clear_headers(&pairs);
  return query;
}

std::string taken_from(Settings& query, const std::string& key) {
  const auto entry = query.extract(key);
  return entry ? entry.mapped() : "";
}

void send(evhttp_request* request, const Reply& reply) {
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  for (const auto& [name, value] : {std::pair{"Content-Type", reply.type},
                                    {"Cache-Control", "no-store"},
                                    {"X-Content-Type-Options", "nosniff"},
                                    {"X-Frame-Options", "DENY"},
                                    {"Referrer-Policy", "no-referrer"}})
    evhttp_add_header(headers, name, value);
  evbuffer_add(evhttp_request_get_output_buffer(request), reply.body.data(), reply.body.size());
  evhttp_send_reply(request, reply.code, nullptr, nullptr);
}

/// One thread does all the talking, so a slow client holds nothing up.
class Server {
 public:
  Server(const explore::Site& site, std::uint16_t port)
      : site_(site), jobs_(site, [this](const std::shared_ptr<Job>& job) { hand_back(job); }) {
    evhttp_set_max_headers_size(http_.get(), most_request_bytes);
    evhttp_set_max_body_size(http_.get(), 0);
    evhttp_set_allowed_methods(http_.get(), EVHTTP_REQ_GET);
    evhttp_set_timeout(http_.get(), 2 * Jobs::most_seconds);
    evhttp_set_bevcb(http_.get(), bounded_stream, nullptr);
    evhttp_set_gencb(
        http_.get(), [](evhttp_request* request, void* self) { static_cast<Server*>(self)->take(request); },
        this);
    listen(port);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      // One that the caller ignores, as nohup does, stays ignored.
      struct sigaction action{};
      if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) continue;
      const auto stop = [](int, short, void* base) { event_base_loopbreak(static_cast<event_base*>(base)); };
      event_add(signals_.emplace_back(evsignal_new(base_.get(), number, stop, base_.get()), event_free).get(),
                nullptr);
    }
  }
  ~Server() {
    for (const auto& [job, request] : open_) unwatch(request);
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  [[nodiscard]] std::string address() const {
    return formatted("http://127.0.0.1:{}/?token={}", port_, token_);
  }
  void run() { event_base_dispatch(base_.get()); }

 private:
  /// What a client sends while its request is being answered must not pile up.
  static bufferevent* bounded_stream(event_base* base, void* /*unused*/) {
    bufferevent* stream = bufferevent_socket_new(base, -1, 0);
    bufferevent_setwatermark(stream, EV_READ, 0, 2 * most_request_bytes);
    return stream;
  }

  /// Out of descriptors, it would otherwise spin.
  static void pause_listening(evconnlistener* listener, void* /*unused*/) {
    constexpr timeval pause{0, 100'000};
    evconnlistener_disable(listener);
    const auto resume = [](int, short, void* paused) {
      evconnlistener_enable(static_cast<evconnlistener*>(paused));
    };
    event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume, listener, &pause);
  }

  void listen(std::uint16_t port) {
    sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    socklen_t length = sizeof address;
    auto* general = reinterpret_cast<sockaddr*>(&address);
    evconnlistener* listener = evconnlistener_new_bind(
        base_.get(), nullptr, nullptr, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE, -1,
        general, static_cast<int>(length));
    if (listener == nullptr)
      reject("<port>: cannot listen on {} ({}); give another, or 0 for any", port,
             std::generic_category().message(errno));
    evhttp_bind_listener(http_.get(), listener);
    evconnlistener_set_error_cb(listener, pause_listening);
    getsockname(evconnlistener_get_fd(listener), general, &length);
    port_ = ntohs(address.sin_port);
  }

  void take(evhttp_request* request) {
    if (const auto reply = reply_or_queue(request)) send(request, *reply);
  }

  std::optional<Reply> reply_or_queue(evhttp_request* request) {
    if (!is_loopback(evhttp_find_header(evhttp_request_get_input_headers(request), "Host")))
      return Reply::refusal(403, "the Host must be 127.0.0.1 or localhost; from another machine, use ssh -L");
    const evhttp_uri* address = evhttp_request_get_evhttp_uri(request);
    auto query = query_of(address);
    if (!query) return Reply::refusal(400, "the query is malformed");
    const std::string token = taken_from(*query, "token");
    if (token.size() != token_.size() || CRYPTO_memcmp(token.data(), token_.data(), token.size()) != 0)
      return Reply::refusal(403, "the token is missing or wrong; open the whole address that was printed");
    const char* path = evhttp_uri_get_path(address);
    const std::string question = path != nullptr && *path == '/' ? path + 1 : "";
    if (question.empty()) return Reply{200, site_.page, "text/html; charset=utf-8"};
    if (open_.size() >= most_jobs) return Reply::refusal(503, "the server is busy");

    const std::string lane = taken_from(*query, "lane");
    for (const auto& [other, its_request] : open_) {
      if (!lane.empty() && other->lane == lane) other->is_stale = true;
    }
    const auto job = std::make_shared<Job>(question, *std::move(query), lane);
    open_[job] = request;
    const auto hung_up = [](evhttp_connection*, void* left) { static_cast<Job*>(left)->is_stale = true; };
    evhttp_connection_set_closecb(evhttp_request_get_connection(request), hung_up, job.get());
    jobs_.add(job);
    return std::nullopt;
  }

  /// If the client has hung up, its request has no connection, and sending the reply only frees it.
  static void unwatch(evhttp_request* request) {
    if (evhttp_connection* connection = evhttp_request_get_connection(request))
      evhttp_connection_set_closecb(connection, nullptr, nullptr);
  }

  void hand_back(const std::shared_ptr<Job>& job) {
    const std::scoped_lock lock(mutex_);
    finished_.push_back(job);
    event_active(wake_.get(), 0, 0);
  }

  void send_finished() {
    std::unique_lock lock(mutex_);
    const std::vector<std::shared_ptr<Job>> finished = std::exchange(finished_, {});
    lock.unlock();
    for (const std::shared_ptr<Job>& job : finished) {
      evhttp_request* request = open_.extract(job).mapped();
      unwatch(request);
      send(request, job->reply);
    }
  }

  const explore::Site& site_;
  std::string token_ = random_token();
  std::uint16_t port_ = 0;
  Owned<event_base> base_{event_base_new(), event_base_free};
  Owned<evhttp> http_{evhttp_new(base_.get()), evhttp_free};
  Owned<event> wake_{event_new(
                         base_.get(), -1, 0,
                         [](int, short, void* self) { static_cast<Server*>(self)->send_finished(); }, this),
                     event_free};
  std::vector<Owned<event>> signals_;
  std::map<std::shared_ptr<Job>, evhttp_request*> open_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Job>> finished_;
  Jobs jobs_;
};

}  // namespace

void serve(const explore::Site& site, const Serving& serving,
           const std::function<void(const std::string&)>& announce) {
  evthread_use_pthreads();
  Server server(site, serving.port);
  announce(server.address());
  std::optional<Browser> browser;
  if (serving.opens_browser) browser.emplace(server.address());
  // A client that hangs up is no reason to stop.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  server.run();
}

}  // namespace isoflop::cli
