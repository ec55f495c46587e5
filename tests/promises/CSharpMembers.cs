// Prints what the C# binding makes public, a line each, with the names and defaults of parameters.
using System;
using System.Linq;
using System.Reflection;

internal static class CSharpMembers
{
    private const BindingFlags Own =
        BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    private static void Main()
    {
        foreach (Type type in typeof(Reckon.Game).Assembly.GetExportedTypes())
        {
            Type parent = type.IsEnum ? Enum.GetUnderlyingType(type) : type.BaseType;
            Console.WriteLine($"{type} : {parent}");
            if (!type.IsEnum)
            {
                foreach (Type face in type.GetInterfaces().Except(parent.GetInterfaces()))
                {
                    Console.WriteLine($"{type} : {face}");
                }
            }
            foreach (FieldInfo field in type.GetFields(Own).Where(field => !field.IsSpecialName))
            {
                string tail = field.IsLiteral ? $" = {field.GetRawConstantValue()}" : $" : {field.FieldType}";
                Console.WriteLine($"{type}.{field.Name}{tail}");
            }
            foreach (MethodBase method in type.GetMembers(Own).OfType<MethodBase>())
            {
                string parameters = string.Join(", ", method.GetParameters().Select(Describe));
                string result = method is MethodInfo info ? $" : {info.ReturnType}" : "";
                Console.WriteLine($"{type}.{method.Name}({parameters}){result}{(method.IsStatic ? ", static" : "")}");
            }
        }
    }

    private static string Describe(ParameterInfo parameter) =>
        $"{(parameter.IsOut ? "out " : "")}{parameter.ParameterType.Name} {parameter.Name}" +
        (parameter.IsOptional ? $" = {parameter.DefaultValue}" : "");
}
