/* Work for a C++ compiler: the standard library's heaviest templates,
   instantiated for several types.
   SPDX-License-Identifier: GPL-3.0-or-later  */

#include <algorithm>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <regex>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

#ifndef TYPES
# define TYPES 6
#endif

std::launch policy = std::launch::async;

template <int N> struct record
{
  std::tuple<int, std::string, std::vector<double> > key;
  std::variant<long, std::string, std::shared_ptr<record> > value;

  bool
  operator<(const record &other) const
  {
    return key < other.key;
  }
};

template <int N>
std::string
tabulate (const std::string &text)
{
  const std::regex word ("([a-z]+)=([0-9]+)");
  std::unordered_map<std::string, std::deque<record<N> > > groups;
  for (std::sregex_iterator it (text.begin (), text.end (), word), end;
       it != end; ++it)
    groups[(*it)[1]].push_back ({ { N, (*it)[2], { 1.0 * N } }, (*it)[0] });

  std::ostringstream out;
  std::map<record<N>, std::function<void ()> > printers;
  for (auto &group : groups)
    {
      std::stable_sort (group.second.begin (), group.second.end ());
      for (auto &item : group.second)
	printers[item] = [&] {
	  std::visit ([&] (const auto &value) { out << value; }, item.value);
	};
    }
  std::async (policy, [&] {
    for (auto &printer : printers)
      printer.second ();
  }).wait ();
  return out.str ();
}

template <int... N>
std::string
tabulate_all (const std::string &text, std::integer_sequence<int, N...>)
{
  return (tabulate<N> (text) + ...);
}

std::string
work (const std::string &text)
{
  return tabulate_all (text, std::make_integer_sequence<int, TYPES> ());
}
