using System;
using System.Collections;
using System.Globalization;
using System.Linq;

namespace Townsfolk
{
    // Arguments as JSON. It uses no reflection, which IL2CPP's stripping would break.
    internal static class JsonWriter
    {
        // Deeper than any argument. It stops a collection that holds itself.
        const int MaxDepth = 8;

        public static string Write(object value, int depth = 0)
        {
            if (depth > MaxDepth) throw new TownsfolkException(Status.Input, $"an argument is nested more than {MaxDepth} deep");
            if (value == null) return "null";
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is string || value is char || value is Enum) return Quoted(value.ToString());
            if (value is Item) return Write(((Item)value).Entries(), depth);
            if (value is decimal || value.GetType().IsPrimitive) return Convert.ToString(value, CultureInfo.InvariantCulture);
            var entries = value as IDictionary;
            if (entries != null)
            {
                var pairs = entries.Keys.Cast<object>().Select(key => Quoted(key.ToString()) + ":" + Write(entries[key], depth + 1));
                return "{" + string.Join(",", pairs) + "}";
            }
            var items = value as IEnumerable;
            if (items != null) return "[" + string.Join(",", items.Cast<object>().Select(item => Write(item, depth + 1))) + "]";
            throw new TownsfolkException(Status.Input, $"a {value.GetType()} is no number, string, bool, list or dictionary");
        }

        static string Quoted(string text) =>
            "\"" + string.Concat(text.Select(c => c < ' ' || c == '"' || c == '\\' ? $"\\u{(int)c:x4}" : c.ToString())) + "\"";
    }
}
